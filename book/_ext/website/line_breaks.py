"""Prevent two bad line breaks: between a formula and its punctuation, and within "ε-greedy"."""

import re

from docutils import nodes
from sphinx.application import Sphinx

UNBREAKABLE_TERM = "ε-greedy"


def prevent_line_breaks(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Wrap the phrases of ``doctree`` that must stay on one line in no-break spans."""
    for formula in list(doctree.findall(nodes.math)):
        parent = formula.parent
        index = parent.index(formula)
        sibling = parent[index + 1] if index + 1 < len(parent) else None
        if isinstance(sibling, nodes.Text) and (suffix := re.match(r"[.,;:)?]+|-\w+", sibling)):
            span = nodes.inline("", "", formula, nodes.Text(suffix[0]), classes=["no-break"])
            parent[index : index + 2] = [span, nodes.Text(sibling[suffix.end() :])]
    for text in list(doctree.findall(nodes.Text)):
        if isinstance(text.parent, nodes.paragraph | nodes.caption) and UNBREAKABLE_TERM in text:
            parts: list[nodes.Node] = []
            for segment in text.split(UNBREAKABLE_TERM):
                term = nodes.inline("", UNBREAKABLE_TERM, classes=["no-break"])
                parts += [nodes.Text(segment), term]
            index = next(i for i, child in enumerate(text.parent) if child is text)
            text.parent[index : index + 1] = parts[:-1]
