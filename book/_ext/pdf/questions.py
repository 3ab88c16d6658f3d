"""Number each chapter's questions, and move their answers to the end of the chapter."""

from docutils import nodes

from .doctree import build_latex, find_by_class, replace_node, wrap_in_environment


def convert_questions(page: nodes.Element) -> None:
    """Convert the admonitions that ``live.sphinx.questions`` has added to ``page``."""
    answers: list[nodes.Node] = []
    label = f"{page['docname']}:answers"
    for number, question in enumerate(find_by_class(page, "question"), 1):
        title, *body, key = question.children
        answer: list[nodes.Node] = [*key.children]
        heading = f"{title.astext()} {number}"
        opening = build_latex(rf"\begin{{paperquestion}}{{{heading}}}{{{label}}}")
        replace_node(question, [opening, *body, build_latex(r"\end{paperquestion}")])
        first_line = nodes.paragraph("", "", nodes.emphasis("", f"{heading}."), nodes.Text(" "))
        if isinstance(answer[0], nodes.paragraph):
            first_line.extend(answer.pop(0).children)
        answers += [first_line, *answer]
    if answers:
        title_node = build_latex(rf"\paperanswerstitle{{{label}}}")
        chapter = next(page.findall(nodes.section))
        chapter.extend([title_node, *wrap_in_environment("paperanswers", answers)])
