"""Errors, process state and integer overflow in the page's Python."""

import pytest

PLOT = "import matplotlib.pyplot as plt\nimport numpy as np\nprint(np.sum([1, 2]))\nplt.plot([1])"
# Each is a change, and an expression that shows whether it persists.
STATE_CHANGES = [
    ("exit()", "help(bl.compare)"),
    ("quit()", "sys.stdin.read()"),
    ("sys.stdin.close()", "help(len)"),
    ("sys.stdin = None", "sys.stdin.read()"),
    ("sys.stdout.close()", "'printed'"),
    ("sys.stdout = sys.stderr = None", "print('text', file=sys.stderr)"),
    ("sys.exit = 0", "callable(sys.exit)"),
    ("os.chdir('/tmp')", "os.getcwd()"),
    ("%cd /tmp", "os.getcwd()"),
    ("os.environ['NAME'] = 'value'", "os.getenv('NAME')"),
    ("sys.path.clear()", "sys.path"),
    ("sys.setrecursionlimit(90)", "sys.getrecursionlimit()"),
    ("sys.settrace(lambda *_: None)", "sys.gettrace()"),
    ("np.set_printoptions(precision=1)", "np.array([1 / 3])"),
    ("np.seterr(all='raise')", "np.geterr()"),
    ("warnings.simplefilter('error')", "warnings.filters"),
    ("decimal.getcontext().prec = 2", "decimal.Decimal(1) / 3"),
    ("builtins.extra = 1", "hasattr(builtins, 'extra')"),
    ("logging.basicConfig(level=0)", "logging.root.level, logging.root.handlers"),
    ("open('helper.py', 'w').close(); import helper", "'helper' in sys.modules"),
    ("np.random.seed(0)", "np.random.random() == np.random.RandomState(0).random()"),
    ("random.seed(0)", "random.random() == random.Random(0).random()"),
]
IMPORTS = (
    "import builtins, decimal, logging, os, random, sys, warnings, numpy as np, bandit_lib as bl"
)
INTEGER_CELLS = [
    "x = np.cumsum(3 ** np.arange(30))",
    "x = np.cumsum(np.full(5, 10**9))",
    "x = np.full(5, 10**9).sum()",
    "x = np.prod(range(1, 20))",
    "x = np.arange(1, 20).cumprod()",
    "x = np.power(2, 40)",
    "x = np.sum([1, 2], 0, np.int32), 0.5 * np.arange(10**5, 10**5 + 2) ** 2",
    "x = np.multiply.accumulate([10**5] * 3)",
    "x = 1 << np.arange(60)",
    "x = np.arange(3) * 10**10",
    "n = np.arange(99_998, 100_001); x = n * (n + 1) // 2",
    "n = np.array([40_000]); x = n**2 + n**2",
    "n = np.arange(10**4); x = [n @ n, np.dot(n, n), n.dot(n), sum(n**2)]",
    "x = np.arange(3)[2]\nfor _ in range(5): x *= x",
    "x = alias = np.arange(3); alias *= 2",
    "x = np.bincount(np.arange(3) * 2), np.repeat(range(5), np.arange(5) ** 0)",
    "x = []\ndef power(n): x.append(n); return np.arange(n)\npower(2)",
    "x = [0] * 2, 2**70, 2.5 * 2, sum(n * n for n in range(3))",
]
SHOW_X = "print(json.dumps(x, default=lambda value: value.tolist()))"


def build_integer_cell(source):
    return f"import json, numpy as np\n{source}\n{SHOW_X}"


@pytest.fixture(scope="module")
def outcomes(run_in_pyodide):
    groups = {source: [("chapter", build_integer_cell(source))] for source in INTEGER_CELLS}
    for change, expression in STATE_CHANGES:
        probe, edit = (f"{IMPORTS}\n{line}" for line in (f"print({expression})", change))
        groups["chapter", change] = [("chapter", cell) for cell in (probe, edit, probe)]
        restart, probe = ("restart", ""), ("assignment", probe)
        groups["assignment", change] = [restart, probe, ("assignment", edit), restart, probe]
    for mode in ("chapter", "assignment"):
        groups[mode, "plot"] = [(mode, PLOT)]
        groups[mode, "error"] = [(mode, "1 / 0\nprint('after')")]
    settings = ("import numpy as np\nnp.set_printoptions(precision=1)", "np.array([1 / 3])")
    groups["settings"] = [("assignment", cell) for cell in settings]
    overflows = (
        "x = np.arange(3); x *= 2**40",
        "np.arange(3)[0] + 2**40",
        "np.arange(3).fill(2**40)",
    )
    groups["overflow"] = [("chapter", build_integer_cell(source)) for source in overflows]
    return run_in_pyodide(groups)


@pytest.mark.parametrize("mode", ["chapter", "assignment"])
def test_failed_import_affects_only_dependent_statements(outcomes, mode):
    (outcome,) = outcomes[mode, "plot"]
    assert outcome["text"] == "3\n"
    assert "has no matplotlib" in outcome["error"]["message"]
    assert "Line 1" in outcome["error"]["details"] and "Line 4" in outcome["error"]["details"]


@pytest.mark.parametrize(("mode", "printed"), [("chapter", ""), ("assignment", "after\n")])
def test_error_stops_cell_only_in_chapter_mode(outcomes, mode, printed):
    (outcome,) = outcomes[mode, "error"]
    assert outcome["text"] == printed and "ZeroDivisionError" in outcome["error"]["details"]


@pytest.mark.parametrize("change", [change for change, _ in STATE_CHANGES])
def test_process_state_is_restored(outcomes, change):
    before, _, after = outcomes["chapter", change]
    assert after == before and "error" not in after
    _, before, _, _, after = outcomes["assignment", change]
    assert after == before and "error" not in after


def test_settings_persist_between_assignment_cells(outcomes):
    assert outcomes["settings"][-1] == {"text": "array([0.3])\n"}


@pytest.mark.parametrize("source", INTEGER_CELLS)
def test_integer_arithmetic_matches_a_64_bit_python(outcomes, source, capsys):
    exec(build_integer_cell(source), {})
    assert outcomes[source] == [{"text": capsys.readouterr().out}]


def test_overflow_error_mentions_32_bits(outcomes):
    for outcome in outcomes["overflow"]:
        assert "32 bits" in outcome["error"]["message"], outcome
