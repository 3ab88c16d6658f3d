"""Convert the records that a chapter's kernel displayed into figures and exercises."""

import atexit
import json
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from docutils import nodes
from nbformat import NotebookNode
from sphinx.transforms import SphinxTransform
from sphinx.util import logging

from live.kernel import RECORD_PREFIX

from . import figures
from .cells import read_executed_notebook

logger = logging.getLogger(__name__)


class OutputRecordTransform(SphinxTransform):
    """Runs before Sphinx numbers figures and collects images."""

    default_priority = 100

    def apply(self, **_: Any) -> None:
        self._used_names: set[str] = set()
        for raw in list(self.document.findall(nodes.raw)):
            if raw.astext().startswith(RECORD_PREFIX):
                record = json.loads(raw.astext().removeprefix(RECORD_PREFIX))
                output = raw.parent.parent  # text/html, within myst-nb's bundle of formats
                cell = output.parent.parent
                if problem := record.get("error") or self._register_name(record, cell):
                    self._report_error(f"cell {cell['cell_index'] + 1}: {problem}")
                    output.parent.remove(output)
                elif record["kind"] != "exercise":
                    if record["kind"] == "explorer":
                        cell["explorer"] = True
                        record["package"] = self._executed_cells[cell["cell_index"]].id
                    output.replace_self(self._build_figure(record, cell))
                    cell["classes"].append("has-figure")
                elif "tag_starter" in cell["classes"]:
                    cell["exercise"] = record["name"]
                    output.parent.remove(output)
                else:
                    verdict = nodes.literal_block("", record["text"], language="none")
                    chart_nodes = [self._build_figure(record, cell)] if "chart" in record else []
                    output.replace_self([verdict, *chart_nodes])

    @cached_property
    def _executed_cells(self) -> list[NotebookNode]:
        return list(read_executed_notebook(self.env).cells)

    def _report_error(self, problem: str) -> None:
        message = f"{self.env.doc2path(self.env.docname, base=False)}, {problem}"
        # Once more at the very end, below the tracebacks that jupyter-book prints.
        atexit.register(print, f"\n{message}", file=sys.stderr)
        logger.error(message)

    def _register_name(self, record: dict[str, Any], cell: nodes.Element) -> str | None:
        """Return an error message for a duplicate name, since links and saved answers use it."""
        if record["kind"] == "explorer" or "tag_starter" in cell["classes"]:
            name = f"{record['kind']} named `{record.get('name')}`"
            if name in self._used_names:
                return f"this page already has an {name}. Rename the function."
            self._used_names.add(name)
        return None

    def _build_figure(self, record: dict[str, Any], cell: nodes.Element) -> nodes.figure:
        """Return a figure whose anchor comes from its cell, so that links survive reordering."""
        notebook_cell = self._executed_cells[cell["cell_index"]]
        tags = notebook_cell.metadata.get("tags", [])
        anchor_tags = (tag for tag in tags if tag.startswith("figure-"))
        anchor = next(anchor_tags, f"figure-{notebook_cell.id}")
        while anchor in self._used_names:  # a cell may draw several
            anchor += "-next"
        self._used_names.add(anchor)
        return figures.build_figure(record, anchor, Path(self.app.doctreedir) / "charts")
