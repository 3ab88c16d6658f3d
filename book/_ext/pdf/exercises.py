"""Number the exercises, and move their hints and solutions to the end of the chapter."""

from docutils import nodes
from sphinx.environment import BuildEnvironment
from sphinx_exercise.nodes import exercise_enumerable_node, solution_node

from .doctree import (
    build_latex,
    get_body,
    get_number,
    replace_directive,
    replace_node,
    wrap_in_environment,
)

SECTION_TITLES = {"hint": "Hints for the exercises", "solution": "Solutions to the exercises"}


def convert_exercises(page: nodes.Element, env: BuildEnvironment) -> None:
    """Convert the exercises of ``page``, cross-referenced with their hints and solutions."""
    sections: dict[str, list[nodes.Node]] = {kind: [] for kind in SECTION_TITLES}
    for exercise, parts in _group_by_exercise(page).items():
        heading = f"Exercise {get_number(env, exercise, 'exercise')}"
        exercise_label = f"exercise:{exercise['label']}"
        references = []
        for index, part in enumerate(parts):
            if isinstance(part, solution_node):
                kind, label = "solution", f"{page['docname']}:{part['label']}"
            else:
                kind, label = "hint", f"{exercise_label}:hint-{index}"
            replace_node(part, [])
            opening = rf"\paperexercisepart{{{heading}}}{{{label}}}{{{exercise_label}}}"
            sections[kind] += [build_latex(opening), *get_body(part)]
            references.append(rf"\paperpartreference{{{kind.title()}}}{{{label}}}")
        title = [*exercise[0].children[1:], build_latex("}{" + "".join(references))]
        replace_directive(exercise, "paperexercise", [heading, exercise_label], title)
    chapter = next(page.findall(nodes.section))
    for kind, body in sections.items():
        if body:
            title_node = build_latex(rf"\paperendtitle{{{SECTION_TITLES[kind]}}}")
            chapter.extend([title_node, *wrap_in_environment("paperanswers", body)])


def _group_by_exercise(page: nodes.Element) -> dict[nodes.Element, list[nodes.Element]]:
    """Return each exercise with the hints and solutions between it and the next exercise."""
    groups: dict[nodes.Element, list[nodes.Element]] = {}
    parts: list[nodes.Element] = []
    for node in page.findall(nodes.Element):
        if isinstance(node, exercise_enumerable_node):
            parts = groups[node] = []
        elif isinstance(node, solution_node) or "hint" in node["classes"]:
            parts.append(node)
    return groups
