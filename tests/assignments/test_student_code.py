"""Unrelated code around a correct answer costs no points, and likely mistakes get a note."""

import json

import pytest

from assignments.__main__ import main
from assignments.authoring.copies import render_solution_notebook, render_student_notebook
from assignments.execution.supervisor import ResourceLimits, run_notebook
from assignments.submissions import notebooks
from assignments.submissions.notebooks import Cell, get_code_sources, read_cells
from tests.assignments.support import (
    build_notebook_json,
    load_public_master,
    read_grade_rows,
    run_cells,
    write_files,
    write_tiny_master,
)

CORRECT_ANSWER = "def double(x): return 2 * x"
WRONG_ANSWER = "def double(x): return x * x"  # passes the public check alone


@pytest.fixture(scope="module")
def masters(tmp_path_factory):
    return write_tiny_master(tmp_path_factory.mktemp("masters"))


def compute_score(tiny_assignment, *cells):
    result = run_notebook(tiny_assignment, list(cells), ResourceLimits())
    assert result.is_graded, result.status
    return result.compute_score(*tiny_assignment.coding_questions)


@pytest.mark.parametrize(
    "cells",
    [
        ["def double(x): return sum(np.full(2, x))", "np = 20 * 0.05\nsum = 0"],
        ["c = 2\ndef double(x): return c * x", "for c in (1, 2, 3): double(1)"],
        ["def double(x): return c * x", "c = 2"],
        [CORRECT_ANSWER, "double = double(4)"],
        [f"name = input()\nimport no_such_package\nexit()\n{CORRECT_ANSWER}"],
        [CORRECT_ANSWER, "np.random.seed = 42\nnp.allclose = None\nimport random\nrandom.seed = 1"],
        ["%pylab inline", "def double(x): return dot(full(2, x), ones(2))"],
        ["import no_such_package, operator", "def double(x): return operator.mul(2, x)"],
        [f"%%time\nprint(undefined)\n{CORRECT_ANSWER}"],
        [f"%%capture\n%unknown\n1 / 0\n{CORRECT_ANSWER}"],
        ["import sys\nsys.stdout.close()", "def double(x): return print(x) or 2 * x"],
        ["def double(x):\n    y = %time 2 * x\n    display(y)\n    return y"],
    ],
    ids=[
        *("names reused", "setting swept", "setting later", "answer's name reused", "cell raises"),
        *("library overwritten", "pylab", "one import of two fails"),
        *("error under time", "error under capture", "stdout closed", "time inside the answer"),
    ],
)
def test_correct_answer_is_unaffected_by_other_cells(tiny_assignment, cells):
    assert compute_score(tiny_assignment, *cells) == 3


def test_unedited_starter_does_not_replace_an_earlier_answer(tiny_assignment):
    sources = get_code_sources(tiny_assignment.student_cells)
    (starter,) = (source for source in sources if source.startswith("def double"))
    assert compute_score(tiny_assignment, CORRECT_ANSWER, starter) == 3
    assert compute_score(tiny_assignment, starter) == 0


def test_redefined_answer_uses_last_definition_and_adds_note(tiny_assignment):
    result = run_notebook(
        tiny_assignment, [CORRECT_ANSWER, "x = 1", WRONG_ANSWER], ResourceLimits()
    )
    assert result.compute_score(*tiny_assignment.coding_questions) == 1
    assert result.notes == ["double is defined in code cells 1, 3. The last one counts."]


@pytest.mark.parametrize(
    "cell",
    [
        "from no_such_package import twice\ndef double(x): return twice(x)",
        "from no_such_package import bar\ntwos = []\nfor n in bar([2]): twos.append(n)\n"
        "def double(x): return twos[0] * x",
        "def double(x):\n    import no_such_package.parts\n    return 2 * x",
    ],
)
def test_missing_package_in_an_answer_gives_no_score(tiny_assignment, cell):
    status = run_notebook(tiny_assignment, [cell], ResourceLimits()).status
    assert status.startswith("missing package: its code uses no_such_package,")


def test_unused_missing_package_is_ignored(tiny_assignment):
    colab = "from google.colab import drive\ndrive.mount('/content/drive')"
    assert (
        compute_score(
            tiny_assignment,
            colab,
            "import no_such_package as x",
            WRONG_ANSWER,
            "print(undefined_name)",
        )
        == 1
    )


def test_crash_note_quotes_first_line_of_cell(tiny_assignment):
    cells = [CORRECT_ANSWER, "import os\nos._exit(3)"]
    (note,) = run_notebook(tiny_assignment, cells, ResourceLimits()).notes
    assert note.endswith("at line 2 of code cell 2, which starts 'import os').")


def test_self_checks_are_isolated_from_student_names(capsys):
    cells = get_code_sources(
        read_cells(render_solution_notebook(load_public_master("estimation")).encode())
    )
    namespace = run_cells([*cells, "from numpy import random, require\nexpect = 0.95"], {})
    namespace["grader"].check()
    output = capsys.readouterr().out
    assert "✓" in output and "✗" not in output


def test_reworded_question_is_reported(course):
    files = {}
    for name, heading in (("same", "## 1. Double it"), ("other", "## 1. Square it")):
        cells = [("markdown", heading), ("code", WRONG_ANSWER)]
        files[f"{name}.ipynb"] = json.dumps(
            {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
        )
    course.grade(files)
    summary = course.read_file("summary.md")
    assert "- other.ipynb: The wording of twice is not" in summary and "same" not in summary


def test_answer_in_text_cell_is_reported(course):
    notebook = json.loads(course.build_notebook("..."))
    notebook["cells"].append({"cell_type": "markdown", "source": CORRECT_ANSWER})
    course.grade({"ann.ipynb": json.dumps(notebook)})
    for report in ("summary.md", "feedback/ann.txt"):
        assert "An answer, double, stands in a text cell" in course.read_file(report)


def test_answer_can_be_imported_from_student_module(masters, tmp_path):
    files = {
        "ann/hw.ipynb": build_notebook_json("from helpers import double"),
        "ann/helpers.py": CORRECT_ANSWER,
        "ann/numpy.py": "raise SystemExit",
        "bob/hw.ipynb": build_notebook_json("from helpers import double"),
    }
    directory, grade_directory = write_files(tmp_path / "in", files), tmp_path / "out"
    assert (
        main(["grade", "tiny", str(directory), f"--out={grade_directory}", f"--masters={masters}"])
        == 0
    )
    ann, bob = read_grade_rows(grade_directory / "grades.csv").values()
    assert ann["score"] == "3" and bob["status"].startswith(
        "missing package: its code uses helpers"
    )


def test_misplaced_written_answer_is_extracted_with_code():
    assignment = load_public_master("exploration")
    cells = read_cells(render_student_notebook(assignment).encode())
    cells = [Cell("markdown", "My defence."), *cells, Cell("code", "tuning_chart = mine")]
    answer = notebooks.extract_written_answer(
        assignment, assignment.written_questions[0], cells
    ).text
    assert "My defence." in answer and "= mine" in answer and "grader" not in answer


def test_ipython_libraries_work_without_kernel(tiny_assignment):
    cells = [
        "from __future__ import annotations\ndef f(x: Undefined): pass",
        "from IPython.display import HTML, clear_output, display",
        "display(HTML('x'))\nclear_output()",
        "import ipywidgets\nipywidgets.interact(lambda x: x, x=3)",
        "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
        "in_colab = 'google.colab' in str(get_ipython())",
    ]
    assert run_notebook(tiny_assignment, cells, ResourceLimits()).cell_errors == []
