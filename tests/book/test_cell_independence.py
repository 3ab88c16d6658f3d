"""The chapters' cells keep to the rules by which the page runs them."""

import pytest

from live.browser.dependencies import DependencyGraph
from tests.book.page_driver import PageDriver, load_chapter_cells
from tools import BOOK
from tools.answers import read_solutions

CHAPTERS = sorted(path.stem for path in BOOK.glob("*.ipynb"))
POLICY = """import random
generator = np.random.default_rng(1)
def policy(estimates, counts, step):
    leaders = estimates == estimates.max()
    return np.full(10, 0.1) if {} else leaders / leaders.sum()"""


def find_cell_id(driver, text):
    return next(cell["id"] for cell in driver.cells if text in cell["source"])


def check_answer(driver, name, source):
    cell_id = next(cell["id"] for cell in driver.cells if cell.get("exercise") == name)
    outcome = driver.call("check", cell_id, source=source)
    assert "error" not in outcome, outcome
    return driver.get_events("verdict")[-1]


@pytest.mark.parametrize("name", CHAPTERS)
def test_chapter_cells_do_not_depend_on_exercises(name):
    graph = DependencyGraph(cells := load_chapter_cells(name), {})
    for index, cell in enumerate(cells):
        assert not any("exercise" in cells[provider] for provider in graph.find_inputs(index)), (
            cell["id"]
        )


def test_reset_undoes_a_mutation():
    driver = PageDriver(*load_chapter_cells("many_situations"))
    cell_id = find_cell_id(driver, "def q_learning")
    source = driver.cells[driver.page.indices[cell_id]]["source"]
    driver.get_output(cell_id=find_cell_id(driver, "REWARDS = "))
    expected = driver.get_output(cell_id=cell_id)
    assert driver.get_output(f"REWARDS[1, 0] = 8\n{source}", cell_id) != expected
    driver.edits.clear()
    assert driver.get_output(cell_id=cell_id) == expected


def test_solution_cell_does_not_replace_user_answer():
    driver = PageDriver(*load_chapter_cells("real_data"))
    driver.get_output(cell_id=find_cell_id(driver, "# Solution: score first"))
    assert driver.get_output("print(score([1.0, 2.0], 0.5, 1))") == "None"
    driver.edits[find_cell_id(driver, "your code here")] = "def score(*_): return 999"
    assert driver.get_output() == "999"


def test_scratch_cell_does_not_affect_check():
    driver = PageDriver(*load_chapter_cells("estimation"))
    driver.get_output("sum = 0")
    answer = "def update(q, r, n): return sum([q, (r - q) / n])"
    assert check_answer(driver, "update", answer)["passed"]


@pytest.mark.parametrize(
    "condition",
    [
        "np.random.random() < 1e-9",
        "random.random() < 1e-9",
        "generator.random() < 0.01",
        "np.random.default_rng().random() < 0.01",
    ],
)
def test_check_rejects_rarely_random_policy(condition):
    driver = PageDriver(*load_chapter_cells("selection"))
    verdict = check_answer(driver, "policy", POLICY.format(condition))
    assert not verdict["passed"] and "draws random numbers" in verdict["message"]


def test_check_accepts_deterministic_policy():
    driver = PageDriver(*load_chapter_cells("selection"))
    assert check_answer(driver, "policy", POLICY.format("step < 10"))["passed"]


@pytest.mark.parametrize("name", CHAPTERS)
def test_check_rejects_answer_wrong_once_in_100_calls(name):
    driver = PageDriver(*load_chapter_cells(name))
    names = [cell["exercise"] for cell in driver.cells if "exercise" in cell]
    for function, solution in zip(names, read_solutions(BOOK / f"{name}.ipynb"), strict=True):
        source = f"""{solution}
import functools, itertools
correct, calls = {function}, itertools.count(1)
@functools.wraps(correct)
def {function}(*arguments):
    return correct(*arguments) if next(calls) % 100 else -7"""
        assert not check_answer(driver, function, source)["passed"], function
