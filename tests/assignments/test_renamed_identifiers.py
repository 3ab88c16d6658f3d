"""Student notebooks from before identifiers were renamed still match the public masters."""

import pytest

from assignments import ROOT
from assignments.submissions import notebooks
from tests.assignments.support import load_public_master

PAGE_FIXTURES = ROOT / "tests" / "page" / "fixtures"


@pytest.mark.parametrize(
    ("name", "path", "old_identifiers", "expected_reworded"),
    [
        # Version 2 changed what the question `plot` asks for.
        ("estimation", "version_1/estimation.ipynb.json", ["chance"], ["plot"]),
        ("exploration", "version_2/assignment/exploration.ipynb.json", ["world", "tried"], []),
    ],
)
def test_old_starter_is_neither_edited_nor_reworded(name, path, old_identifiers, expected_reworded):
    assignment = load_public_master(name)
    cells = notebooks.read_cells((PAGE_FIXTURES / path).read_bytes())
    sources = notebooks.get_code_sources(cells)
    unedited = [sources[n - 1] for n in notebooks.find_unedited_cells(assignment, sources)]
    assert all(identifier in "\n".join(unedited) for identifier in old_identifiers)
    reworded = notebooks.find_reworded_questions(assignment, cells)
    assert [question.name for question in reworded] == expected_reworded
