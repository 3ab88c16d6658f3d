"""Collect every chapter's checks, for the review page and for the counts in the contents."""

import json
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective
from sphinx_exercise.nodes import exercise_enumerable_node

from .markup import build_raw_html, render_json_script
from .question_markup import GRADING_RULES

REVIEW_PLACEHOLDER = "<!-- the questions for review -->"
CHECK_ANCHOR = re.compile(r'<div class="(question|code-exercise)" id="([^"]+)"')
SAVED_WORK_HTML = """<div class="saved-work"><div class="live-buttons">
<button type="button" data-action="save">Save to a file</button>
<button type="button" data-action="load">Load a file</button>
<button type="button" data-action="clear">Clear everything</button>
<input type="file" accept=".json,application/json" hidden></div>
<div class="confirmation" hidden><p>This removes your progress, your code and your assignments from
this browser, and cannot be undone. Save them to a file first if you may want them.</p>
<div class="live-buttons"><button type="button" data-action="keep">Keep them</button>
<button type="button" data-action="confirm">Yes, clear everything</button></div></div>
<p class="live-message" role="status"></p></div>"""


class ReviewDirective(SphinxDirective):
    """A placeholder for the review questions, filled once every chapter has been read."""

    has_content = True  # for JupyterLab, which shows it in place of this

    def run(self) -> list[nodes.Node]:
        self.env.metadata[self.env.docname]["review"] = True
        return [build_raw_html(f'<div class="review">{REVIEW_PLACEHOLDER}</div>')]


class SavedWorkDirective(SphinxDirective):
    """The buttons that save, load and clear a reader's progress and work."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        return [build_raw_html(SAVED_WORK_HTML)]


def _get_questions(env: BuildEnvironment, docname: str) -> list[dict[str, Any]]:
    return list(env.metadata[docname].get("questions", []))


def collect_exercise_checks(app: Sphinx, doctree: nodes.document) -> None:
    """Record each check that is not asked again, with the exercise that precedes it."""
    metadata = app.env.metadata[app.env.docname]
    function_names = iter(metadata.get("exercises", []))
    question_names = {
        f"question-{question['name']}": question["name"]
        for question in metadata.get("questions", [])
        if not (question["standsAlone"] or question["predict"])
    }
    exercise = {"label": "", "title": ""}
    for node in doctree.findall(nodes.Element):
        if isinstance(node, exercise_enumerable_node):
            subtitle = node.next_node(nodes.subtitle)
            exercise = {"label": node["label"], "title": subtitle.astext() if subtitle else ""}
        elif isinstance(node, nodes.raw) and (match := CHECK_ANCHOR.match(node.astext())):
            kind, anchor = match.groups()
            if kind == "code-exercise":
                name = f"exercise:{next(function_names)}"
            elif not (name := question_names.get(anchor, "")):
                continue
            check = exercise | {"name": name, "anchor": anchor}
            metadata.setdefault("exercise_checks", []).append(check)


def _describe_review(app: Sphinx, review_page: str) -> dict[str, list[dict[str, Any]]]:
    """Return the questions that ``review_page`` asks again, and the checks that it links to."""
    questions, checks = [], []
    for docname in sorted(app.env.found_docs):
        link = app.builder.get_relative_uri(review_page, docname)
        source = {"page": docname, "chapter": app.env.titles[docname].astext(), "link": link}
        questions += [q | source for q in _get_questions(app.env, docname) if q["standsAlone"]]
        numbers = app.env.toc_fignumbers.get(docname, {}).get("exercise", {})
        for check in app.env.metadata[docname].get("exercise_checks", []):
            number = ".".join(map(str, numbers.get(check["label"], ())))
            title = ": ".join(filter(None, [f"Exercise {number}".strip(), check["title"]]))
            target = f"{link}#{check['anchor']}"
            checks.append(source | {"name": check["name"], "title": title, "link": target})
    return {"questions": questions, "exerciseChecks": checks}


def list_review_pages(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Return the review pages of ``env`` for rewriting, since any chapter may have changed."""
    return [docname for docname, metadata in env.metadata.items() if "review" in metadata]


def embed_question_data(
    app: Sphinx, docname: str, template: str, context: dict[str, Any], _: Any
) -> None:
    """Add the review questions and the grading rules to a page's ``context``, if it uses them."""
    body = context.get("body", "")
    if REVIEW_PLACEHOLDER in body:
        body = body.replace(REVIEW_PLACEHOLDER, render_json_script(_describe_review(app, docname)))
    elif 'class="question"' not in body:
        return
    context["body"] = body + render_json_script(GRADING_RULES, "question-rules")


def write_check_index(app: Sphinx, error: Exception | None) -> None:
    """Write checks.json: the names of each page's checks, without ungraded predictions."""
    if app.builder.format == "html" and not error:
        checks = {
            docname: [q["name"] for q in _get_questions(app.env, docname) if not q["predict"]]
            + [f"exercise:{name}" for name in app.env.metadata[docname].get("exercises", [])]
            for docname in sorted(app.env.found_docs)
        }
        (Path(app.outdir) / "_static" / "checks.json").write_text(json.dumps(checks), "utf-8")
