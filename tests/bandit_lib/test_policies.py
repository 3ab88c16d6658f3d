import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bandit_lib as bl

fast_settings = settings(derandomize=True, database=None, deadline=None, max_examples=60)
# Few distinct values, so that ties are common.
estimate_lists = st.lists(st.sampled_from([-1e9, -2.5, 0, 0.1, 3, 1e9]), min_size=1, max_size=8)
policies = st.one_of(
    st.just(bl.Greedy()),
    st.builds(bl.EpsilonGreedy, st.floats(0, 1)),
    st.builds(bl.UCB, st.floats(0, 10)),
    st.builds(bl.Softmax, st.floats(1e-9, 1e9)),
)


@fast_settings
@given(policies, estimate_lists, st.integers(0, 99))
def test_probabilities_sum_to_one_and_permute_with_arms(policy, estimates, seed):
    rng = np.random.default_rng(seed)
    table = np.array([estimates, rng.permutation(estimates)])
    counts, order = rng.integers(3, size=table.shape), rng.permutation(len(estimates))
    probabilities = policy.probabilities(table, counts, 20)
    assert (probabilities >= 0).all() and probabilities.sum(axis=1) == pytest.approx([1, 1])
    shuffled = policy.probabilities(table[1, order], counts[1, order], 20)
    assert shuffled == pytest.approx(probabilities[1, order])


@fast_settings
@given(st.floats(0, 1), estimate_lists)
def test_epsilon_greedy_shares_exploitation_among_ties(epsilon, estimates):
    maximum, k = max(estimates), len(estimates)
    expected = [
        epsilon / k + (q == maximum) * (1 - epsilon) / estimates.count(maximum) for q in estimates
    ]
    assert bl.EpsilonGreedy(epsilon).probabilities(estimates) == pytest.approx(expected)


def test_epsilon_schedule_counts_steps_from_one():
    policy = bl.EpsilonGreedy(lambda t: 1 / t)
    assert policy.probabilities([1, 0]).tolist() == [0.5, 0.5]
    assert policy.probabilities([1, 0], step=4).tolist() == [0.875, 0.125]


@pytest.mark.parametrize(("offset", "expected"), [(1e-9, [1, 0]), (-1e-9, [0, 1])])
def test_ucb_bonus_matches_formula(offset, expected):
    bonus_gap = 3 * math.sqrt(math.log(6)) * (1 - 1 / 2)
    assert bl.UCB(3).probabilities([bonus_gap + offset, 0], [4, 1], 6).tolist() == expected


def test_softmax_divides_by_temperature():
    assert bl.Softmax(2).probabilities([0, 2 * math.log(3)]) == pytest.approx([0.25, 0.75])
