"""Means that change with the step, and custom bandits."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bandit_lib as bl
from tests.bandit_lib.support import assert_mean, assert_same_result

FIRST_ARM_AGENT = bl.Agent(bl.vectorised(lambda q, n, step: np.tile([1, 0], (len(q), 1))))
RANDOM_AGENT = bl.Agent(bl.EpsilonGreedy(1))
MEANS_BY_STEP = [[1, 0], [1, 0], [0, 1], [1, 1], [0, 1]]  # it ends with the run


@pytest.mark.parametrize(
    "bandit_factory", [bl.BernoulliBandit, functools.partial(bl.GaussianBandit, noise_sd=0)]
)
def test_means_function_sets_rewards_and_regret(bandit_factory):
    bandit = bandit_factory(means=lambda step: MEANS_BY_STEP[step - 1])
    result = bl.simulate(bandit, FIRST_ARM_AGENT, runs=3, steps=5)
    assert result.reward.mean.tolist() == result.optimal.mean.tolist() == [1, 1, 0, 1, 0]
    assert result.regret.mean.tolist() == [0, 0, 1, 0, 1]
    assert result.true_values.tolist() == [MEANS_BY_STEP[-1]] * 3
    run = bl.Run(bandit, FIRST_ARM_AGENT)
    for means in MEANS_BY_STEP:
        assert (run.true_values.tolist(), run.pull(1)) == (means, means[1])


def test_constant_means_function_matches_fixed_means():
    agent, bandits = bl.Agent(bl.UCB(1)), [[1, 2], lambda step: [1, 2]]
    assert_same_result(*(bl.simulate(bl.GaussianBandit(means=m), agent, steps=40) for m in bandits))


def test_stateful_functions_are_copied_and_not_called_past_last_step():
    def create_countdown():
        remaining = [0.5, 0.25, 0.75, 1.0]
        return lambda step: remaining.pop()

    get_probability = create_countdown()
    bandit = bl.BernoulliBandit(lambda step: [get_probability(step), 0])
    agent = bl.Agent(bl.EpsilonGreedy(create_countdown()), create_countdown())
    first, second = (bl.simulate(bandit, agent, runs=50, steps=4) for _ in range(2))
    assert_same_result(first, second)
    assert first.true_values[0].tolist() == [0.5, 0]


def test_constructors_do_not_call_user_functions():
    def fail(n):
        raise AssertionError

    repr([bl.GaussianBandit(means=fail), bl.BernoulliBandit(fail)])
    bl.Agent(bl.EpsilonGreedy(fail), fail)
    assert bl.GaussianBandit(means=lambda step: [0, step, 2]).arms == 3


class DecayingBandit:
    """Each pull halves its arm's value. Rewards are exponential."""

    def __init__(self, rng, start=(8, 3)):
        self.means, self.rng = list(start), rng

    def pull(self, arm):
        reward = self.rng.exponential(self.means[arm])
        self.means[arm] /= 2
        return reward


@bl.vectorised
class VectorDecayingBandit:
    def __init__(self, runs, rng, start=(8.0, 3.0)):
        self.means, self.rng = np.tile(start, (runs, 1)), rng

    def pull(self, arms):
        pulled = np.arange(len(arms)), arms
        rewards = self.rng.exponential(self.means[pulled])
        self.means[pulled] /= 2
        return rewards


@pytest.mark.parametrize(
    "bandit_factory",
    [DecayingBandit, VectorDecayingBandit, functools.partial(VectorDecayingBandit, start=(8.0, 3))],
)
def test_custom_bandit_regret_uses_means_before_pull(bandit_factory):
    size = {"runs": 500, "steps": 4, "history": True}
    results = bl.compare(bandit_factory, {"random": RANDOM_AGENT, "first": FIRST_ARM_AGENT}, **size)
    result = results["first"]
    assert result.regret.mean.tolist() == [0, 0, 1, 2]
    assert result.optimal.mean.tolist() == [1, 1, 0, 0]
    assert (result.true_values == [0.5, 3]).all()
    for step, value in enumerate([8, 4, 2, 1], 1):
        assert_mean(result.reward.over(step, step), value)
        assert_mean(bl.Average((result.reward.history[:, step - 1] - value) ** 2), value**2)
    assert_same_result(results["random"], bl.simulate(bandit_factory, RANDOM_AGENT, **size))
    sweep = bl.sweep(
        bandit_factory, lambda e: bl.Agent(bl.EpsilonGreedy(e)), [1], runs=500, steps=4
    )
    assert_allclose(sweep.mean, results["random"].reward.over().mean)
    run, single_result = (
        bl.Run(bandit_factory, FIRST_ARM_AGENT),
        bl.simulate(bandit_factory, FIRST_ARM_AGENT, runs=1, steps=4),
    )
    assert_array_equal([run.pull(0) for _ in range(4)], single_result.reward.mean)


def create_invalid_bandit(*, reward=0.0, means=(0, 1), is_vectorised=False):
    """Return a bandit that has ``means`` and returns ``reward`` at step 3."""

    class InvalidBandit:
        def __init__(self, *arguments):
            self.means, self.step = [0, 1], 0

        def pull(self, arm):
            self.step += 1
            self.means = means if self.step == 2 else self.means
            return reward if self.step == 3 else arm

    return bl.vectorised(InvalidBandit) if is_vectorised else InvalidBandit


class NanRewardBandit(bl.GaussianBandit):
    def compute_rewards(self, arms, values, noise):
        return np.where(values == 3, np.nan, values)


@pytest.mark.parametrize(
    ("bandit", "pattern"),
    [
        (create_invalid_bandit(reward=np.nan), "got nan"),
        (create_invalid_bandit(reward=None), "got None"),
        (create_invalid_bandit(reward=[1, 2]), r"got \[1, 2\]"),
        (create_invalid_bandit(reward=[1, np.inf], is_vectorised=True), "got inf"),
        (create_invalid_bandit(reward=1.0, is_vectorised=True), "each of 2 runs; got 1.0"),
        (
            create_invalid_bandit(reward=np.array(1.0), is_vectorised=True),
            "each of 2 runs; got 1.0",
        ),
        (create_invalid_bandit(means=[0, np.nan]), "got nan"),
        (create_invalid_bandit(means=[0, 1, 2]), r"got \[0, 1, 2\]"),
        (bl.GaussianBandit(means=lambda step: [0, np.nan if step == 3 else 1]), "got nan"),
        (bl.GaussianBandit(means=lambda step: [0] * (1 + step // 3)), r"got \[0, 0\]"),
        (bl.BernoulliBandit(means=lambda step: [step / 2]), "got 1.5"),
        (NanRewardBandit(means=lambda step: [step]), "got nan"),
    ],
)
def test_invalid_value_error_names_step(bandit, pattern):
    with pytest.raises((TypeError, ValueError), match=f"step 3.*{pattern}"):
        bl.simulate(bandit, RANDOM_AGENT, runs=2, steps=5)


@pytest.mark.parametrize(
    ("bandit", "message"),
    [
        (DecayingBandit(None), "Pass the class itself"),
        (bl.GaussianBandit, "got the class GaussianBandit"),
        (lambda rng: [1, 2], "means and pull"),
        (functools.partial(DecayingBandit, start=[]), "a number for each arm"),
    ],
)
def test_invalid_bandit_factory_is_rejected(bandit, message):
    with pytest.raises((TypeError, ValueError), match=message):
        bl.simulate(bandit, RANDOM_AGENT, runs=2, steps=5)
