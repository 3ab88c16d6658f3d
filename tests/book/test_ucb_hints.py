"""A mistake in UCB's bonus gets the matching hint or none, though only the choice is visible."""

import nbformat
import numpy as np
import pytest

import bandit_lib as bl
from tools import ROOT

CHAPTER = ROOT / "book" / "optimism.ipynb"
ANSWER = """
def ucb_probabilities(estimates, counts, step, c):
    if (counts == 0).any():
        top = counts == 0
    else:
        score = estimates + {bonus}
        top = score == score.max()
    return top / top.sum()
"""


def compile_answer(bonus):
    exec(ANSWER.format(bonus=bonus), namespace := {"np": np})
    return namespace["ucb_probabilities"]


@pytest.fixture(scope="module")
def exercise():
    cells, namespace = nbformat.read(CHAPTER, as_version=4).cells, {"np": np, "bl": bl}
    exec(next(cell.source for cell in cells if "ucb_exercise = " in cell.source), namespace)
    return namespace["ucb_exercise"]


@pytest.mark.parametrize(
    ("bonus", "hint"),
    [
        ("c * np.sqrt(step / counts)", "logarithm is missing"),
        ("c * np.sqrt(np.log(step) / (counts + 1))", "not by the count plus 1"),
        ("c * np.sqrt(np.log2(step) / counts)", "base 2"),
        ("c * np.sqrt(np.log10(step) / counts)", "base 10"),
        ("c * np.sqrt(np.log(step + 1) / counts)", "not ln(t + 1)"),
        ("-c * np.sqrt(np.log(step) / counts)", "Add the bonus"),
        ("c * np.sqrt(np.log(counts.sum()) / counts)", "add up to t - 1"),
        ("c * np.sqrt(2 * np.log(step) / counts)", "no 2 under the root"),
    ],
)
def test_listed_mistake_gets_matching_hint(exercise, bonus, hint):
    feedback = exercise.check(compile_answer(bonus))
    assert not feedback.passed and hint in feedback.message


@pytest.mark.parametrize(
    "bonus",
    [
        "0",
        "c / np.sqrt(counts)",
        "c * step / counts",
        "np.sqrt(np.log(step) / counts)",
        "c**2 * np.sqrt(np.log(step) / counts)",
        "c * np.log(step) / np.sqrt(counts)",
        "c * np.sqrt(np.log(step / counts))",
        "c * np.sqrt(np.log(step + 2) / counts)",
        "c * np.sqrt(np.log(step) / (2 * counts))",
        "c * np.sqrt(np.log(step) * counts)",
        "c * np.sqrt(np.log(step + 1) / (counts + 1))",
    ],
)
def test_unlisted_mistake_gets_no_hint(exercise, bonus):
    feedback = exercise.check(compile_answer(bonus))
    assert not feedback.passed
    assert not any(hint in feedback.message for hint in exercise.mistakes)
