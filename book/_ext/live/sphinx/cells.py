"""Embed a notebook's code in its page, and annotate the cells that users can edit and run."""

import posixpath
import re
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from sphinx.transforms import SphinxTransform

from assignments.authoring.copies import BOOK_LINK
from assignments.authoring.notebook_format import SETUP_CELL_ID
from live.browser.dependencies import DependencyGraph

from .markup import build_raw_html, render_json_script
from .packages import compute_digest

HIDDEN_TAGS = {"remove-cell", "question"}
ASSIGNMENT_PREFIX = "book/assignments/"
SCRATCH_CELL_HTML = (
    '<div class="cell"><div class="cell_input runnable" id="cell-scratch"></div></div>'
)


def build_program(notebook: NotebookNode) -> dict[int, dict[str, Any]]:
    """Return the cells of ``notebook`` whose names user code can read, by cell index."""
    code_cells = {
        index: (cell, cell.metadata.get("tags", []))
        for index, cell in enumerate(notebook.cells)
        if cell.cell_type == "code" and cell.id != SETUP_CELL_ID
    }
    visible = [i for i, (_, tags) in code_cells.items() if not HIDDEN_TAGS.intersection(tags)]
    program = {}
    for index, (cell, tags) in code_cells.items():
        if "question" not in tags and index <= max(visible, default=-1):
            program[index] = {"id": cell.id, "source": cell.source}
            program[index] |= {"ownTable": True} if "own-table" in tags else {}
            if "solution" in tags and ".check(" in cell.source.rpartition("\n")[2]:
                program[index]["private"] = True  # it must not replace the user's answer
    return program


def add_dependencies(cells: list[dict[str, Any]]) -> None:
    """Add to each of ``cells`` the ``outputs`` and ``dependencies`` of its original source."""
    graph = DependencyGraph(cells, {})
    for index, cell in enumerate(cells):
        ancestors = graph.find_ancestors(graph.find_inputs(index))
        cell["dependencies"] = [cells[ancestor]["id"] for ancestor in ancestors]
        if not (symbols := graph.get_symbols(index)).has_star_import:
            cell["outputs"] = sorted(symbols.outputs)


class RunnableCellTransform(SphinxTransform):
    """Runs after ``OutputRecordTransform`` has flagged the cells of explorers and exercises."""

    default_priority = 105

    def apply(self, **_: Any) -> None:
        docname = self.env.docname
        if not str(self.env.doc2path(docname)).endswith(".ipynb"):
            return
        program = build_program(read_executed_notebook(self.env))
        for cell in list(self.document.findall(nodes.container)):
            if cell.get("nb_element") == "cell_code":
                self._annotate_cell(cell, program[cell["cell_index"]])
        cells, section = list(program.values()), next(self.document.findall(nodes.section))
        if docname.startswith(ASSIGNMENT_PREFIX):
            notebook = self._read_assignment(docname)
            section += build_raw_html(render_json_script(notebook, "live-assignment"))
        elif cells:
            if docname != self.config.root_doc:
                cells.append({"id": "scratch", "source": ""})
                section += build_raw_html(SCRATCH_CELL_HTML)
            add_dependencies(cells)
            section += build_raw_html(render_json_script(cells, "live-program"))

    def _read_assignment(self, docname: str) -> NotebookNode:
        """Return the notebook that the page renders, without links to pages excluded by the toc."""

        def unlink_if_excluded(link: re.Match[str]) -> str:
            target = posixpath.normpath(f"{docname}/../{link['page']}")
            return link[0] if target in self.env.found_docs else link["text"]

        notebook: NotebookNode = nbformat.read(self.env.doc2path(docname), as_version=4)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = BOOK_LINK.sub(unlink_if_excluded, cell.source)
        return notebook

    def _annotate_cell(self, cell: nodes.Element, spec: dict[str, Any]) -> None:
        for child in [child for child in cell.children if isinstance(child, nodes.Element)]:
            if child.get("nb_element") == "cell_code_source":
                child["classes"].append("runnable")
                child["ids"].append(f"cell-{spec['id']}")
        if cell.get("explorer"):
            spec["explorer"] = True
        if name := cell.get("exercise"):
            starter = spec["source"].rpartition("\n")[0].rstrip() + "\n"  # without the check
            spec |= {"exercise": name, "starter": starter}
            self.env.metadata[self.env.docname].setdefault("exercises", []).append(name)
            opening_tag = build_raw_html(f'<div class="code-exercise" id="cell-{spec["id"]}">')
            code = nodes.literal_block(starter, starter, language="python")
            cell.parent.replace(cell, [opening_tag, code, build_raw_html("</div>")])


def read_executed_notebook(env: Any) -> NotebookNode:
    """Return the current document of ``env``, as myst-nb has saved it with its outputs."""
    path = Path(env.mystnb_config.output_folder) / f"{env.docname}.ipynb"
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    for cell in notebook.cells:  # older notebooks have no ids
        cell.setdefault("id", compute_digest([cell.source]))
    return notebook
