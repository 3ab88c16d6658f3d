"""The page and the grader run a cell as IPython does."""

import json
import os
import subprocess
import sys

import pytest

from assignments.execution.supervisor import ResourceLimits, run_notebook
from assignments.interpreter.execution import run_cell
from tests.assignments.course import build_tiny_assignment
from tests.interpreter.cells import CELLS

RUN_IN_IPYTHON = """
import json, pathlib, sys
from jupyter_client.manager import start_new_kernel
manager, client = start_new_kernel()
results = {}
for name, cells in json.load(sys.stdin).items():
    for source in ("result = None", *cells):
        reply = client.execute_interactive(source, user_expressions={"r": "result"})["content"]
        assert reply["status"] == "ok", (name, reply)
    results[name] = reply["user_expressions"]["r"]["data"]["text/plain"]
manager.shutdown_kernel(now=True)
pathlib.Path("results.json").write_text(json.dumps(results))
"""


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """The repr of each cell's ``result`` in a real kernel."""
    directory = tmp_path_factory.mktemp("ipython")
    environment = os.environ | {"IPYTHONDIR": str(directory)}
    options = {"cwd": directory, "env": environment, "text": True, "check": True}
    subprocess.run([sys.executable, "-c", RUN_IN_IPYTHON], input=json.dumps(CELLS), **options)
    return json.loads((directory / "results.json").read_text())


@pytest.fixture(scope="module")
def page_outcomes(run_in_pyodide):
    return run_in_pyodide(
        {
            name: [
                ("assignment", cell) for cell in ("result = None", *cells, "print(repr(result))")
            ]
            for name, cells in CELLS.items()
        }
    )


@pytest.mark.parametrize("name", CELLS)
def test_page_matches_ipython(name, expected, page_outcomes):
    assert [outcome["error"] for outcome in page_outcomes[name] if "error" in outcome] == []
    assert page_outcomes[name][-1]["text"] == f"{expected[name]}\n"


def test_grader_matches_ipython(expected):
    sources = []
    for name, cells in CELLS.items():
        assertion = f"assert repr(result) == {expected[name]!r}, ({name!r}, result)"
        sources += ["result = None", *cells, assertion]
    outcome = run_notebook(
        build_tiny_assignment(), [*sources, "assert False, 'last'"], ResourceLimits()
    )
    assert outcome.cell_errors == [f"Code cell {len(sources) + 1} raised AssertionError: last"]


@pytest.mark.parametrize(
    ("source", "value", "printed"),
    [
        ("%%time\n6 * 7", 42, "Wall time: "),
        ("%time 6 * 7", 42, "Wall time: "),
        ("%time 6 * 7;", None, "Wall time: "),
        ("%timeit 6 * 7", None, "for one run"),
        ("%%capture\nprint('text')\n42", None, ""),
        ("%unknown x\n42", 42, "Skipped %unknown,"),
        ("!rm file\n42", 42, "Skipped !rm file,"),
        ("%%bash\nexit 1", None, "Skipped %bash,"),
        ("len?", None, "Return the number of items"),
    ],
)
def test_cell_value_and_output(source, value, printed, capsys):
    result = run_cell(source, "<test>", {})
    output = capsys.readouterr().out
    assert (result.value, result.errors) == (value, [])
    assert printed in output if printed else output == ""


@pytest.mark.parametrize("magic", ["%%time", "%%capture", "%pip list", "%time x = 1"])
def test_errors_keep_their_line_numbers(magic):
    (error,) = run_cell(f"{magic}\n\n1 / 0", "<test>", {}).errors
    assert error.__traceback__.tb_next.tb_next.tb_lineno == 3
    with pytest.raises(SyntaxError) as raised:
        run_cell(f"{magic}\n\nif x", "<test>", {})
    assert (raised.value.lineno, raised.value.text.strip()) == (3, "if x")


@pytest.mark.parametrize("source", ["x = 1 %", "x = (1\n!= )", "%", "%time x =", "a ? b : c"])
def test_invalid_python_is_a_syntax_error(source):
    with pytest.raises(SyntaxError):
        run_cell(source, "<test>", {})
