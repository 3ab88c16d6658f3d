"""Whole agents, on problems whose answers are known exactly."""

import math

import numpy as np
import pytest

import bandit_lib as bl
from tests.bandit_lib.support import assert_frequencies, assert_mean


def test_greedy_second_reward_matches_closed_form():
    result = bl.simulate(
        bl.GaussianBandit(), bl.Agent(bl.Greedy()), runs=70_000, steps=2, history=True
    )
    assert_mean(result.reward.over(2), 1 / (2 * math.sqrt(math.pi)))


@pytest.mark.parametrize(
    "agent",
    [bl.Agent(bl.UCB(2)), bl.Agent(bl.UCB(0)), bl.Agent(bl.Greedy(), bl.ConstantStep(0.1), 50)],
)
def test_systematic_exploration_peaks_at_step_eleven(agent):
    result = bl.simulate(bl.GaussianBandit(), agent, runs=20_000, steps=11, history=True)
    assert (np.sort(result.choices[:, :10]) == np.arange(10)).all()
    assert_mean(result.reward.over(11), 1.538753 / math.sqrt(2))
    assert_mean(result.optimal.over(11), 0.4318, rounding=5e-5)


def test_adaptive_sampling_biases_sample_average():
    result = bl.simulate(bl.BernoulliBandit([0.5, 0.5]), bl.Agent(bl.UCB(0)), runs=20_000, steps=3)
    assert_mean(bl.Average(result.estimates[:, 0]), 7 / 16)


def test_constant_step_undersamples_high_variance_arm():
    bandit = bl.EmpiricalBandit({"safe": [0.5], "risky": [1, 1, 1, 1, 0]})
    agent = bl.Agent(bl.EpsilonGreedy(0.1), bl.ConstantStep(1))
    result = bl.simulate(bandit, agent, runs=4000, steps=500, windows=[(301, 500)])
    assert_mean(result.optimal.over(301), 19 / 92)
    assert_mean(bl.Average(result.estimates[:, 1]), 4 / 23)


def test_initial_bias_decays_with_pull_count():
    agent = bl.Agent(bl.EpsilonGreedy(1), bl.ConstantStep(0.1), initial=1)
    result = bl.simulate(bl.GaussianBandit(means=[0] * 10), agent, runs=5000, steps=70)
    assert_mean(bl.Average(result.estimates[:, 9]), 0.99**70)


@pytest.mark.parametrize("power", [1, 2])
def test_decaying_epsilon_can_leave_optimal_arm_untried(power):
    agent = bl.Agent(bl.EpsilonGreedy(lambda t: t**-power))
    result = bl.simulate(bl.GaussianBandit(means=[1, 2], noise_sd=0), agent, runs=20_000, steps=40)
    expected = math.prod(1 - t**-power / 2 for t in range(1, 41))
    assert_mean(bl.Average(result.counts[:, 1] == 0), expected)


def test_equal_binary_averages_tie_in_any_reward_order():
    run = bl.Run(bl.BernoulliBandit([0.5] * 3), bl.Agent(bl.Greedy()))
    for arm, rewards in enumerate([[0, 0, 1], [0, 1, 0], [1, 1, 0, 0, 0, 0]]):
        for reward in rewards:
            run.update(arm, reward)
    assert run.estimates.tolist() == [1 / 3] * 3
    assert_frequencies([run.choose() for _ in range(600)], [1 / 3] * 3)


def test_custom_step_size_matches_built_in():
    agents = {
        step: bl.Agent(bl.EpsilonGreedy(0.1), step)
        for step in (bl.SampleAverage(), lambda n: 1 / n)
    }
    built_in, custom = bl.compare(bl.GaussianBandit(), agents, runs=20, steps=100).values()
    np.testing.assert_array_equal(custom.estimates, built_in.estimates)
