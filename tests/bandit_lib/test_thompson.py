import math
from statistics import NormalDist

import pytest

import bandit_lib as bl
from tests.bandit_lib.support import assert_frequencies, assert_mean


def test_gaussian_posterior_and_choice_probabilities():
    agent = bl.ThompsonAgent(prior_mean=1, prior_sd=2, noise_sd=3)
    run = bl.Run(bl.GaussianBandit(2), agent)
    for reward in (2, 4, 6):
        run.update(0, reward)
    variance = 1 / (1 / 4 + 3 / 9)
    mean = variance * (1 / 4 + 12 / 9)
    assert run.estimates == pytest.approx([mean, 1])
    first = NormalDist().cdf((mean - 1) / math.sqrt(variance + 4))
    assert_frequencies([run.choose() for _ in range(6000)], [first, 1 - first])


def test_beta_posterior_mean():
    agent = bl.ThompsonAgent("bernoulli", prior_successes=2, prior_failures=3)
    run = bl.Run(bl.EmpiricalBandit({"a": [0, 1], "b": [1]}), agent)
    for reward in (1, 1, 0):
        run.update(0, reward)
    assert run.estimates == pytest.approx([4 / 8, 2 / 5])


def test_gaussian_prior_has_units_of_rewards():
    barley = bl.EmpiricalBandit(bl.datasets.barley())
    agents = {
        1: bl.ThompsonAgent(prior_mean=0),
        2: bl.ThompsonAgent(prior_mean=35, prior_sd=10, noise_sd=10),
    }
    unscaled, scaled = bl.compare(barley, agents, runs=20, steps=200).values()
    assert (unscaled.counts.max(axis=1) == 200).all() and (scaled.counts.max(axis=1) < 200).all()


@pytest.mark.parametrize(
    "bandit", [bl.EmpiricalBandit(bl.datasets.barley()), bl.GaussianBandit(prior_mean=-50)]
)
def test_default_prior_rejects_implausible_first_reward(bandit):
    with pytest.raises(ValueError, match=r"default prior.*first reward.*Set prior_mean"):
        bl.simulate(bandit, bl.ThompsonAgent(), runs=1, steps=2)


def test_default_prior_accepts_large_testbed():
    result = bl.simulate(bl.GaussianBandit(2), bl.ThompsonAgent(), runs=200_000, steps=1)
    assert_mean(result.optimal.over(), 1 / 2)


def test_bernoulli_second_choice_matches_closed_form():
    # Beta(2, 1) beats a uniform draw with probability 2/3, and Beta(1, 2) loses as often.
    agent = bl.ThompsonAgent("bernoulli")
    result = bl.simulate(bl.BernoulliBandit([1, 0]), agent, runs=20_000, steps=2, history=True)
    assert_mean(result.optimal.over(1, 1), 1 / 2)
    assert_mean(result.optimal.over(2, 2), 2 / 3)
