"""The library against the independent values of reference.toml.

An average of M runs agrees with a value if it is within 4 * sqrt(se**2 + sd**2 / M) + 1e-6.
With some 600 values, a correct library would miss one on a few seeds in a hundred. So a miss is
tried once more, on fresh runs and four times as many, and counts only if it recurs. That makes a
false alarm rare, while a real fault shows more clearly the second time.
"""

import functools
import math
import tomllib
from pathlib import Path

import pytest

import bandit_lib as bl
from tests.bandit_lib.make_reference import compute_windows

CASES = tomllib.loads(Path(__file__).with_name("reference.toml").read_text())
RUNS_BY_STEPS = {20: 100_000, 1000: 3000, 10_000: 800, 20_000: 600}


def create_agent(epsilon=None, c=None, alpha=None, initial=0, baseline=None):
    if baseline is not None:
        return bl.GradientAgent(alpha, baseline)
    policy = bl.EpsilonGreedy(epsilon) if c is None else bl.UCB(c)
    return bl.Agent(policy, bl.ConstantStep(alpha) if alpha else bl.SampleAverage(), initial)


@functools.cache
def simulate_case(name, agent, attempt):
    windows = [window[:2] for window in CASES[name]["windows"]]
    steps = max(last for _, last in windows)
    bandit, runs = bl.GaussianBandit(**CASES[name]["bandit"]), RUNS_BY_STEPS[steps] * 4**attempt
    return bl.simulate(bandit, agent, runs=runs, steps=steps, seed=attempt, windows=windows)


def find_mismatches(name, agent, attempt):
    result, mismatches = simulate_case(name, agent, attempt), set()
    for first, last, *values in CASES[name]["windows"]:
        for measure, (value, se, sd) in zip(("reward", "optimal", "regret"), values, strict=True):
            average = getattr(result, measure).over(first, last)
            if not abs(average.mean - value) <= (
                4 * math.sqrt(se**2 + sd**2 / len(average.per_run)) + 1e-6
            ):
                mismatches.add((measure, first, last))
    return mismatches


def confirm_mismatches(name, agent):
    candidates = find_mismatches(name, agent, 0)
    return candidates and candidates & find_mismatches(name, agent, 1)


@pytest.mark.parametrize("name", CASES)
def test_simulation_matches_reference(name):
    assert not confirm_mismatches(name, create_agent(**CASES[name]["agent"]))


def test_reference_file_matches_its_generator():
    name = "extras/noiseless greedy"
    assert compute_windows(name, CASES[name]) == CASES[name]["windows"]


def test_reference_detects_epsilon_error_of_20_percent():
    assert confirm_mismatches("figure_2_2/eps=0.1", create_agent(epsilon=0.12))


def test_parameter_study_optima_match_reference():
    regret = {
        name.partition("/")[2]: simulate_case(name, create_agent(**case["agent"]), 0)
        .regret.over()
        .mean
        for name, case in CASES.items()
        if name.startswith("figure_2_6/")
    }

    def find_best_setting(method):
        return min((name for name in regret if name.startswith(method)), key=regret.get)

    assert find_best_setting("epsilon_greedy") == "epsilon_greedy epsilon=2^-4"
    assert find_best_setting("gradient") == "gradient alpha=2^-2"
    assert find_best_setting("optimistic") == "optimistic_greedy q1=2^0"
    assert find_best_setting("") in ("ucb c=2^-1", "ucb c=2^0")  # these two tie within error
