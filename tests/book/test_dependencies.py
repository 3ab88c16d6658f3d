"""Which cells a run executes, and which values each passes to later cells."""

import json

import pytest

import bandit_lib as bl
from live.browser import stubs
from live.kernel.browser_compatibility import (
    BrowserCompatibilityError,
    validate_browser_compatibility,
)
from tests.book.page_driver import PageDriver

PROGRAMS = {
    "a reassigned item": ["A = {'x': 1}", "A['x'] = 7", "def f(): return A['x']"],
    "modules": ["import numpy as np\nfrom math import sqrt", "f = lambda: np.abs(-sqrt(49))"],
    "helpers in a comprehension": [
        "def g(x): return x",
        "def f(): return sum(g(i) for i in (3, 4))",
    ],
    "defaults": ["D = 3\ndef f(a: 'gone' = D, *, b=4) -> int: return a + b\ndel D"],
    "closures": ["def make(n):\n    return lambda: n + 1\nf = make(6)"],
    "lambdas on one line": ["P = [lambda: 1, lambda: 7, lambda: 2]", "def f(): return P[1]()"],
    "one step size of several": ["P = [lambda n: 14 / n, lambda n: n]", "f = lambda: P[0](2)"],
    "nested lambdas": ["f = (lambda a: lambda: a)(7)"],
    "recursion": ["def f(n=7): return g(n)\ndef g(n): return n and 1 + f(n - 1)"],
    "a function that calls itself": ["def f(n=7): return n and 1 + f(n - 1)"],
    "a redefined helper": ["def g(): return 1", "def g(): return 7", "def f(): return g()"],
    "a cached helper": ["import functools\n@functools.cache\ndef g(): return 7", "f = lambda: g()"],
    "schedules inside agents": [
        "import bandit_lib as bl\nagent = bl.Agent(bl.EpsilonGreedy(lambda t: 1 / t))",
        "def f(): return round(1 / agent.policy.epsilon(7))",
    ],
    "a list filled in a loop": ["L = []\nfor n in (3, 4): L.append(n)", "f = lambda: sum(L)"],
    "a global that a helper sets": ["def g():\n    global n\n    n = 7\ng()", "f = lambda: n"],
    "an iterator": ["I = (n for n in (1, 7))\nnext(I)", "f = lambda: next(I)"],
    "a global defined later": ["def f(): return later", "later = 7"],
    "a branch not taken": ["n = 7", "if False:\n    n = 1", "f = lambda: n"],
    "an empty loop": ["n = 7", "for n in []: pass", "f = lambda: n"],
    "an annotation alone": ["n = 7", "n: int", "f = lambda: n"],
    "a comprehension's variable": ["n = 7", "[n for n in (1, 2)]", "f = lambda: n"],
    "an assignment expression": ["n = 1", "[n := k for k in (2, 7)]", "f = lambda: n"],
    "a match": ["n = 1", "match [7]:\n    case [n]: pass", "f = lambda: n"],
    "a lambda that reads its target": [
        "n = 7",
        "n = max([1, 7], key=lambda k: k == n)\nf = lambda: n",
    ],
    "a class attribute from a global": ["n = 7", "class A:\n    n = n", "f = lambda: A.n"],
    "a star import": ["sqrt = None", "from math import *", "f = lambda: sqrt(49)"],
    "a magic": ["n = 1", "%time n = 7", "f = lambda: n"],
    "top-level await": ["async def g(): return 7", "n = await g()", "f = lambda: n"],
    "a recursive closure": [
        "def make():\n    def g(n=7): return n and 1 + g(n - 1)\n    return g\nf = make()"
    ],
    "a builtin's name": ["max = 7", "f = lambda: max"],
    "classes": [
        "from dataclasses import dataclass\n@dataclass\nclass A:\n    n: int\n"
        "    def get(self): return self.n + extra()",
        "class B(A):\n    def get(self): return super().get() + 1\ndef extra(): return B(1).n",
        "b = B(5)\ndef f(): return b.get()",
    ],
}


@pytest.mark.parametrize("cells", PROGRAMS.values(), ids=PROGRAMS)
def test_dependencies_resolve_all_globals_of_function(cells):
    driver = PageDriver(*cells)
    assert [driver.get_output("int(f())") for _ in range(2)] == ["7", "7"]


STATEFUL = {
    "list": "state = []\ndef f():\n    state.append(0)\n    return len(state)",
    "array": "state = np.zeros(1)\ndef f():\n    state[0] += 1\n    return state[0]",
    "global": "n = 0\ndef f():\n    global n\n    n += 1\n    return n",
    "default": "def f(state=[]):\n    state.append(0)\n    return len(state)",
    "closure": "f = (lambda state: lambda: state.append(0) or len(state))([])",
    "function attribute": "def f():\n    f.n += 1\n    return f.n\nf.n = 0",
    "class attribute": "class A:\n    n = 0\ndef f():\n    A.n += 1\n    return A.n",
    "generator": "state = (n for n in range(1, 9))\nf = lambda: next(state)",
    "memo": "from functools import cache\ng = cache(list)\nf = lambda: g().append(0) or len(g())",
    "partial": "from functools import partial\nf = partial(lambda s: s.append(0) or len(s), [])",
}


@pytest.mark.parametrize("source", STATEFUL.values(), ids=STATEFUL)
def test_mutable_state_resets_between_runs(source):
    driver = PageDriver(source)
    assert [driver.get_output("int(f()), int(f())") for _ in range(3)] == ["(1, 2)"] * 3


def test_run_executes_only_dependencies_and_caches_them():
    driver = PageDriver(
        "a = 1", "for n in [2]:\n    b = n", "1 / 0\nn = c = 0", "for n in [b]:\n    d = n"
    )
    assert driver.get_output("d") == "2"
    assert [event["id"] for event in driver.get_events("dependency") if event] == ["1", "3"]
    assert driver.get_output("d + 1") == "3"
    assert driver.get_events("dependency") == []


def test_edit_propagates_until_reassignment():
    driver = PageDriver("x = 1", "y = 10 * x", "x = 2", "z = x")
    assert driver.get_output("y, z") == "(10, 2)"
    driver.edits["0"] = "x = 5"
    assert driver.get_output("y, z") == "(50, 2)"
    driver.edits["2"] = "pass"
    assert driver.get_output("y, z") == "(50, 5)"
    driver.edits.clear()
    assert driver.get_output("y, z") == "(10, 2)"


def test_dependents_receive_unseeded_values_of_latest_run():
    driver = PageDriver("x = np.random.random()\nprint(x)")
    assert driver.get_output(cell_id=0) == driver.get_output("print(x)")


def test_imported_random_function_shares_global_generator():
    driver = PageDriver("from random import random, seed")
    assert (
        driver.get_output("import random as r\nr.seed(1)\nx = random()\nr.seed(1)\nx == r.random()")
        == "True"
    )


def test_dependency_emits_no_output_and_restores_print_options():
    driver = PageDriver(
        "import sys\nsys.stdout.write('above')\n"
        "np.set_printoptions(precision=1)\nx = np.array([0.125])\nx"
    )
    assert [driver.get_output("print(x)") for _ in range(2)] == ["[0.125]"] * 2


def test_mutation_propagates_by_assignment_or_emits_note():
    driver = PageDriver("items = [1]", "n = 0")
    for source, expected, note_count in [
        ("items.append(2)\nn = 0", "[1]", 1),
        ("items.append(2)\nitems = items\nn = 0", "[1, 2]", 0),
        ("items[0] = 2\nn = 0", "[2]", 0),
        ("n = len(items)\nlen(items)", "[1]", 0),
    ]:
        driver.get_output(source, cell_id=1)
        assert len(driver.get_events("note")) == note_count
        assert driver.get_output("n\nitems") == expected


@pytest.mark.parametrize(("source", "error"), [("x = 1 / 0", "ZeroDivision"), ("x = (", "Syntax")])
def test_failing_dependency_is_reported_and_blocks_only_dependents(source, error):
    driver = PageDriver("x = 1", "y = x", "z = 3")
    assert driver.get_output("y") == "1"
    driver.edits["0"] = source
    assert error in driver.call("run", "scratch")["error"]["details"]
    assert driver.events[-1] == ("dependency", {"id": "0", "firstLine": source, "isEdited": True})
    assert driver.get_output("z") == "3"


def test_table_upload_invalidates_cached_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    driver = PageDriver("rows = len(bl.datasets.read_outcomes('t.csv')['a'])")
    for row_count in (2, 3):
        driver.page.save_uploaded_table(
            "t.csv", b"option,outcome\nb,1\nb,1\n" + b"a,1\n" * row_count
        )
        assert driver.get_output("rows") == str(row_count)


def test_compute_edited_chart_starts_from_current_sources(monkeypatch):
    monkeypatch.setitem(vars(bl), "Explorer", stubs.Explorer)
    explorer = """def draw(seed):
    items.append(seed)
    return bl.Chart(bl.Panel([bl.Line([0, 1], [0, 1])], "x", "y"), summary=str(items))
bl.Explorer(draw)"""
    driver = PageDriver("items = []", {"source": explorer, "explorer": True})

    def get_summary(seed):
        return driver.call("compute_edited_chart", 1, json.dumps({"seed": seed}))["chart"][
            "summary"
        ]

    driver.edits["0"] = "items = [9]"
    assert [get_summary(1), get_summary(2)] == ["[9, 1]", "[9, 2]"]
    assert driver.call("run", 1)["explorer"]
    assert [get_summary(1), get_summary(2)] == ["[9, 1]", "[9, 2]"]
    driver.edits.clear()
    assert get_summary(3) == "[3]"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "import pandas as pd\ndef f(): return pd.Series([1])",
            "starts `import pandas as pd`.*pandas",
        ),
        ("from matplotlib.colors import to_hex\nf = lambda: to_hex('r')", "have matplotlib"),
        ("def f():\n    import scipy.stats", "scipy.stats"),
        ("import subprocess\ndef f(): subprocess.run", "have subprocess"),
        ("def f(): return open('x.csv')", "`open`"),
        ("import numpy as np\ndef f(): return np.loadtxt('x.csv')", "`loadtxt`"),
        ("def f(): return later", "`later`"),
    ],
)
def test_validate_browser_compatibility_names_unavailable_feature(source, expected):
    validate_browser_compatibility([source, "print(1)"])
    with pytest.raises(BrowserCompatibilityError, match=expected):
        validate_browser_compatibility([source, "print(f)"])
