"""Bugs that bandit code often has, each with a small input that exposes it.

Two more are tested elsewhere: drift that is mistaken for noise, by Exercise 2.5 in
test_reference.py, and a redraw that adds a figure, in test_explorer.py.
"""

import numpy as np
import pytest

import bandit_lib as bl
from tests.bandit_lib.support import assert_frequencies

pytestmark = pytest.mark.filterwarnings("error")

POLICY_CASES = {
    "the first maximum wins": (bl.Greedy(), [0] * 5, [0.2] * 5),
    "the first maximum wins, with epsilon": (bl.EpsilonGreedy(0.3), [0] * 5, [0.2] * 5),
    "a tied arm counts twice": (bl.Greedy(), [2, 1, 2], [0.5, 0, 0.5]),
    "values are compared with an index": (bl.Greedy(), [1, 5, 0], [0, 1, 0]),
    "the running maximum starts at 0": (bl.Greedy(), [-3, -1, -2], [0, 1, 0]),
    "exploration misses an arm": (
        bl.EpsilonGreedy(0.1),
        [0, 1, 0, 0],
        [0.025, 0.925, 0.025, 0.025],
    ),
    "softmax overflows": (bl.Softmax(1), [800, 1, 1], [1, 0, 0]),
}


@pytest.mark.parametrize(
    ("policy", "estimates", "expected"), POLICY_CASES.values(), ids=POLICY_CASES
)
def test_policy_probabilities_and_choices(policy, estimates, expected):
    assert policy.probabilities(estimates) == pytest.approx(expected)
    run = bl.Run(bl.GaussianBandit(len(estimates)), bl.Agent(policy))
    for arm, reward in enumerate(estimates):
        run.update(arm, reward)
    assert_frequencies([run.choose() for _ in range(1500)], expected)


@pytest.mark.parametrize(
    ("step_size", "initial", "rewards", "expected"),
    [(bl.SampleAverage(), 5, [2, 4, 9], [2, 3, 5]), (bl.ConstantStep(0.5), 0, [1, 1], [0.5, 0.75])],
    ids=["the step is 1/(n+1)", "the step is hard-coded"],
)
def test_update_applies_step_size(step_size, initial, rewards, expected):
    assert bl.running_estimates(rewards, step_size, initial).tolist() == expected
    run = bl.Run(bl.GaussianBandit(2), bl.Agent(bl.Greedy(), step_size, initial))
    for reward, estimate in zip(rewards, expected, strict=True):
        run.update(0, 100)  # another arm's pulls must not move this arm's n
        run.update(1, reward)
        assert run.estimates[1] == estimate


@pytest.mark.parametrize("drift_sd", [0, 1])
def test_oracle_has_zero_regret(drift_sd):
    bandit = bl.GaussianBandit(4, noise_sd=10, drift_sd=drift_sd)
    run, best = bl.Run(bandit, bl.Agent(bl.Greedy())), []
    for _ in range(100):
        best.append(run.true_values.argmax())
        run.pull(0)
    assert (len(set(best)) > 1) == bool(drift_sd)
    oracle = bl.Agent(lambda estimates, counts, step: np.eye(4)[best[step - 1]])
    result = bl.simulate(bandit, oracle, runs=1, steps=100)
    assert (result.optimal.mean == 1).all() and (result.regret.mean == 0).all()


def test_ucb_does_not_divide_zero_by_zero():
    assert bl.UCB(2).probabilities([5, 5, 0], [1, 1, 0], 3).tolist() == [0, 0, 1]
    assert bl.UCB(2).probabilities([0, 0, 0], [0, 0, 0]) == pytest.approx([1 / 3] * 3)
    assert bl.UCB(0).probabilities([5, 0], [1, 0], 2).tolist() == [0, 1]


def test_ucb_does_not_swap_step_and_count():
    assert bl.UCB(2).probabilities([0, 0], [1, 9], 11).tolist() == [1, 0]


def test_gradient_lowers_unchosen_preferences():
    run = bl.Run(bl.GaussianBandit(2), bl.GradientAgent(0.1, baseline=False))
    run.update(0, 1)
    assert run.estimates == pytest.approx([0.05, -0.05])
