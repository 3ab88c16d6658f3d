"""Drive a page's Python in CPython, as its scripts do."""

import json

import nbformat

from live.browser.page_api import Page
from live.sphinx.cells import add_dependencies, build_program
from tools import BOOK


class PageDriver:
    """Holds the edits, as the browser does. A cell is a source, or the fields of its record."""

    def __init__(self, *cells):
        records = [{"source": cell} if isinstance(cell, str) else cell for cell in cells]
        self.cells = [{"id": str(index)} | record for index, record in enumerate(records)]
        self.cells.append({"id": "scratch", "source": ""})
        add_dependencies(self.cells)
        self.edits, self.events = {}, []
        self.restart()

    def restart(self):
        """Replace the worker, as Stop and a reload do."""
        self.page = Page(json.dumps(self.cells), lambda *event: self.events.append(event))

    def call(self, method, cell_id, *arguments, source=None):
        if source is not None:
            self.edits[str(cell_id)] = source
        self.events.clear()
        return getattr(self.page, method)(str(cell_id), json.dumps(self.edits), *arguments)

    def get_events(self, kind):
        return [value for event, value in self.events if event == kind]

    def get_output(self, source=None, cell_id="scratch"):
        """Run a cell that must succeed, and return what it prints."""
        outcome = self.call("run", cell_id, source=source)
        assert "error" not in outcome, outcome
        return "".join(self.get_events("text")).strip()


def load_chapter_cells(name):
    """Return a chapter's cells, marked as the build marks them."""
    notebook = nbformat.read(BOOK / f"{name}.ipynb", as_version=4)
    program = build_program(notebook)
    for index, cell in program.items():
        cell["explorer"] = "bl.Explorer(" in cell["source"]
        if "starter" in notebook.cells[index].metadata.get("tags", []):
            starter, _, check = cell["source"].rpartition("\n")
            cell |= {"starter": starter, "exercise": check.partition(".check(")[2].rstrip(")")}
    return list(program.values())
