"""Convert the cells tagged ``question`` into nodes for HTML and for LaTeX."""

from string import ascii_lowercase
from typing import Any

from docutils import nodes
from myst_parser.parsers.sphinx_ import MystParser
from sphinx import addnodes
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.docutils import new_document

import bandit_lib as bl
from assignments.quizzes.chapter_questions import evaluate_question_cell

from . import question_markup
from .markup import build_raw_html

logger = logging.getLogger(__name__)


def _is_try_this(node: nodes.Node) -> bool:
    return isinstance(node, nodes.admonition) and node[0].astext() == "Try this"


class QuestionTransform(SphinxTransform):
    """Also lists a page's questions in its metadata, for the contents and the review page."""

    default_priority = 90  # before any code cell is treated as a listing

    def apply(self, **_: Any) -> None:
        descriptions: dict[str, dict[str, Any]] = {}
        for cell in list(self.document.findall(nodes.container)):
            if "tag_question" not in cell["classes"]:
                continue
            question = evaluate_question_cell(next(cell.findall(nodes.literal_block)).astext())
            if question.name in descriptions:
                logger.error(f"Two questions are named {question.name}.", location=cell)
            description = question_markup.serialise_question(question)
            descriptions[question.name] = description | {"standsAlone": question.is_standalone}
            if question.predict:
                self._hide_until_answered(cell)
            html_node = build_raw_html(question_markup.render_question_html(question, description))
            # In print, an exercise's check would only repeat the exercise and its solution.
            print_nodes = [] if question.exercise else [self._build_print_node(question)]
            cell.parent.replace(cell, [html_node, *print_nodes])
        if descriptions:
            self.env.metadata[self.env.docname]["questions"] = list(descriptions.values())

    def _hide_until_answered(self, cell: nodes.Element) -> None:
        """Hide what follows a prediction, as far as the end of the next "Try this"."""
        following = cell.parent.children[cell.parent.index(cell) + 1 :]
        if last := next(filter(_is_try_this, following), None):
            cell.parent.insert(cell.parent.index(last) + 1, build_raw_html("</div>"))
            # The browser's own search, and a link to anything inside, open such an element.
            opening = build_raw_html('<div class="after-guess" hidden="until-found">')
            cell.parent.insert(cell.parent.index(cell) + 1, opening)
        else:
            logger.error("A prediction needs a “Try this” later in its section.", location=cell)

    def _build_print_node(self, question: bl.Question) -> nodes.Element:
        version = question.version(0)
        options = zip(ascii_lowercase, getattr(version, "options", ()), strict=False)
        option_lines = [f"({letter}) {option}" for letter, option in options]
        title = nodes.title("", "Predict" if question.predict else "Question")
        paragraphs = [version.text, *option_lines, f"*{version.instruction}*"]
        body = self._parse_markdown("\n\n".join(paragraphs))
        key = nodes.container("", *self._parse_markdown(version.answer_key))
        admonition = nodes.admonition("", title, *body, key, classes=["question"])
        return addnodes.only("", admonition, expr="latex")

    def _parse_markdown(self, markdown: str) -> list[nodes.Node]:
        document = new_document(self.document["source"], self.document.settings)
        MystParser().parse(markdown, document)
        return document.children
