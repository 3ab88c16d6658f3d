"""Keep the tables that cells display as HTML, for which LaTeX would get only a repr."""

from typing import Any

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.transforms.post_transforms import SphinxPostTransform

from .doctree import replace_node

STYLES = {"b": nodes.strong, "strong": nodes.strong, "i": nodes.emphasis, "em": nodes.emphasis}


def _build_entry(cell: Tag) -> nodes.entry:
    lines = [nodes.paragraph()]
    for part in cell.children:
        name = part.name if isinstance(part, Tag) else ""
        if name == "br":
            lines.append(nodes.paragraph())
        else:
            lines[-1].append(STYLES.get(name, nodes.inline)("", part.get_text()))
    return nodes.entry("", *lines)


def _build_table(html: Tag) -> nodes.table:
    rows = [row.select("th, td") for row in html.select("tr")]
    head, *body = (nodes.row("", *map(_build_entry, cells)) for cells in rows)
    columns = [nodes.colspec(colwidth=1) for _ in head.children]
    parts = [*columns, nodes.thead("", head), nodes.tbody("", *body)]
    classes = ["longtable"] if html.br else []
    return nodes.table("", nodes.tgroup("", *parts, cols=len(columns)), classes=classes)


class HtmlTableTransform(SphinxPostTransform):
    """Replaces an HTML output by its tables."""

    formats = ("latex",)
    default_priority = 3  # myst-nb picks one format of each output at 4

    def run(self, **_: Any) -> None:
        for raw in list(self.document.findall(nodes.raw)):
            if raw.parent.get("mime_type") == "text/html" and "<table" in raw.astext():
                tables = BeautifulSoup(raw.astext(), "html.parser").select("table")
                replace_node(raw.parent.parent, [_build_table(table) for table in tables])
