"""Render the student notebook, the book's page and the solution notebook of an assignment."""

import re
import tomllib
from collections.abc import Iterable

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from .. import ROOT
from .model import Assignment
from .notebook_format import build_setup_source, normalise_notebook

_VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
WHEEL_FILENAME = f"bandit_lib-{_VERSION}-py3-none-any.whl"
_SETUP_SOURCE = build_setup_source(
    f"Get the file {WHEEL_FILENAME} from your instructor, or from the book's\n"
    "Library reference page. Put it beside this notebook, and run this in a new cell:",
    f"./{WHEEL_FILENAME}",
)
BOOK_LINK = re.compile(r"\[(?P<text>[^\]]*)\]\((?P<page>[\w./-]+)\.(?:md|ipynb)(?:#[\w-]*)?\)")
# The checks have a separate namespace, so that a student's `sum` or `random` cannot break them.
_SELF_CHECK_TEMPLATE = """\
# Self-checks: run this cell once. You need not read it.
# ruff: noqa: E501, F401, RUF100 (the imports below are for answers that are not written yet)
# fmt: off
_checks = {{"answers": globals()}}
exec('''
{}
''', _checks)
# fmt: on
grader = _checks["grader"]"""
_LAST_CELL = "grader.check()  # every answer again, now that all the cells have run"


def render_page_notebook(assignment: Assignment) -> str:
    """Return the JSON of ``assignment`` without solutions or hidden checks, for the book."""
    return _render_notebook(assignment, assignment.student_cells, keep_links=True)


def render_student_notebook(assignment: Assignment) -> str:
    """Return the JSON of ``assignment`` for students: the page without its links to the book."""
    return _render_notebook(assignment, assignment.student_cells)


def render_solution_notebook(assignment: Assignment) -> str:
    """Return the JSON of a submission of ``assignment`` that earns all the points."""
    return _render_notebook(assignment, assignment.solved_cells)


def _render_notebook(
    assignment: Assignment, cells: Iterable[NotebookNode], *, keep_links: bool = False
) -> str:
    title, *body = map(nbformat.from_dict, cells)
    self_checks = new_code_cell(_render_self_checks(assignment), metadata={"tags": ["remove-cell"]})
    all_cells = [title, self_checks, *body, new_code_cell(_LAST_CELL)]
    for number, cell in enumerate(all_cells, 1):
        cell.id = f"{number:03}"
        if cell.cell_type == "code":
            cell.source = re.sub(r"(?m)^( *\.\.\.)$", r"\1  # your code here", cell.source)
        elif cell.cell_type == "markdown" and not keep_links:
            cell.source = BOOK_LINK.sub(r"\g<text>", cell.source)
        if cell.source.startswith("grader.check("):
            cell.metadata.tags = ["remove-output"]  # the built page has no answers to check
    return f"{nbformat.writes(normalise_notebook(new_notebook(cells=all_cells), _SETUP_SOURCE))}\n"


def _render_self_checks(assignment: Assignment) -> str:
    """Return a cell that embeds the public checks, so that they need no file beside it."""
    public = [
        (q, check) for q in assignment.coding_questions for check in q.checks if not check.hidden
    ]
    calls = [f'grader.add("{q.name}", {c.function_name}, library={q.library})' for q, c in public]
    helpers = assignment.helpers.join_sources(hidden=False).strip()
    sources = [helpers, *(check.source for _, check in public)]
    body = "\n\n".join([*sources, "\n".join(["grader = SelfCheck(answers)", *calls])])
    return _SELF_CHECK_TEMPLATE.format(body.replace("\\", "\\\\").replace("'''", r"\'\'\'"))
