"""Lay out code cells, their outputs and figures."""

from docutils import nodes
from sphinx.environment import BuildEnvironment

from .doctree import build_latex, find_by_class, get_number, replace_node, wrap_in_environment


def convert_code_cells(document: nodes.document) -> None:
    """Remove folded code from ``document``, and wrap text output in its environment."""
    for cell in find_by_class(document, "tag_hide-input"):
        for code in find_by_class(cell, "cell_input"):
            code.parent.remove(code)
    for output in find_by_class(document, "cell_output"):
        for text in list(output.findall(nodes.literal_block)):
            replace_node(text, wrap_in_environment("paperoutput", [text.deepcopy()]))


def clear_blank_entries(document: nodes.document) -> None:
    """Clear the blank table cells of ``document``, whose paragraphs would add a line."""
    for entry in document.findall(nodes.entry):
        if not entry.astext():
            entry.clear()


def convert_figures(document: nodes.document, env: BuildEnvironment) -> None:
    """Give each figure of ``document`` its summary, and its number in the web edition."""
    for figure in find_by_class(document, "chart-figure"):
        caption = next(figure.findall(nodes.caption))
        if "explorer" in figure["classes"]:
            caption.insert(0, build_latex(r"\paperexplorer "))
        for summary in find_by_class(figure, "chart-summary"):
            figure.remove(summary)
            caption.extend([nodes.Text(" "), nodes.emphasis("", summary.astext())])
        number = build_latex(rf"\def\thefigure{{{get_number(env, figure, 'figure')}}}")
        figure.parent.insert(figure.parent.index(figure), number)
