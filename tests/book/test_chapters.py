"""The form of the stored chapters. nbval runs them."""

import re

import nbformat
import pytest

from assignments.authoring.notebook_format import normalise_notebook
from tools import BOOK

NOTEBOOKS = {path.stem: nbformat.read(path, as_version=4) for path in BOOK.glob("*.ipynb")}
CHAPTERS = sorted(NOTEBOOKS.keys() - {"welcome", "reproductions", "sutton_barto"})


def count_occurrences(name, text):
    return sum(cell.source.count(text) for cell in NOTEBOOKS[name].cells)


@pytest.mark.parametrize("name", sorted(NOTEBOOKS))
def test_notebook_is_normalised_and_ends_with_assertions(name):
    notebook = NOTEBOOKS[name]
    assert notebook == normalise_notebook(notebook), "run `make tidy`"
    assert "remove-cell" in notebook.cells[-1].metadata.tags
    assert "assert " in notebook.cells[-1].source


@pytest.mark.parametrize("name", sorted(NOTEBOOKS))
def test_notebook_folded_cells_have_comments_and_references_are_local(name):
    for cell in NOTEBOOKS[name].cells:
        # A folded cell shows its first line, and a reference reaches only its own notebook.
        assert "jupyter" not in cell.metadata or cell.source.startswith("# ")
        for label in re.findall(r"\{(?:eq|prf:ref|ref)\}`(.*?)`", cell.source):
            assert (
                count_occurrences(name, f"$$ ({label})")
                + count_occurrences(name, f":label: {label}\n")
                == 1
            ), label


@pytest.mark.parametrize("name", CHAPTERS)
def test_chapter_has_explorers_summary_and_solutions(name):
    assert count_occurrences(name, "bl.Explorer(") >= 2
    assert count_occurrences(name, "{admonition} Try this") >= count_occurrences(
        name, "bl.Explorer("
    )
    assert count_occurrences(name, "## Summary") == 1
    assert count_occurrences(name, "{exercise}") == count_occurrences(name, "{solution}") >= 5


@pytest.mark.parametrize("name", ["estimation", "weighted_averages", "convergence", "selection"])
def test_main_chapter_has_two_coding_exercises(name):
    assert sum("starter" in cell.metadata.get("tags", []) for cell in NOTEBOOKS[name].cells) >= 2
