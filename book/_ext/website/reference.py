"""Show docstrings where a page has a ``help`` block.

JupyterLab knows none of Sphinx's directives. It shows the block as it is written, with the calls
that print the same text in a notebook.
"""

import inspect
import re
from operator import attrgetter

from docutils import nodes
from myst_parser.mocking import MockRSTParser
from sphinx.util.docutils import SphinxDirective, new_document

import bandit_lib

_HELP_CALL = re.compile(r"help\(bl\.(?P<name>[\w.]+)\)(?: +# with (?P<members>.+))?")


def _format_autodoc_directive(line: str) -> str:
    call = _HELP_CALL.fullmatch(line)
    if not call:
        raise ValueError(f"Write help(bl.NAME), perhaps with “# with MEMBERS”, not: {line}")
    name, target = f"bandit_lib.{call['name']}", attrgetter(call["name"])(bandit_lib)
    if inspect.ismodule(target):
        return f".. automodule:: {name}\n   :members:"
    if inspect.isclass(target):
        members = (call["members"] or "").replace("its members", "")
        return f".. autoclass:: {name}" + (f"\n   :members: {members}" if call["members"] else "")
    if callable(target):
        return f".. autofunction:: {name}"
    return f".. autodata:: {name}\n   :no-value:"


class HelpDirective(SphinxDirective):
    """Lines of ``help(bl.NAME)``. A class may add ``# with a, b`` or ``# with its members``."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        document = new_document(self.state.document["source"], self.state.document.settings)
        MockRSTParser().parse("\n".join(map(_format_autodoc_directive, self.content)), document)
        return document.children
