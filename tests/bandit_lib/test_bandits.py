import dataclasses
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bandit_lib as bl
from tests.bandit_lib.support import assert_frequencies, assert_mean, assert_same_result

RANDOM_AGENT = bl.Agent(bl.EpsilonGreedy(1))


@pytest.mark.parametrize(
    ("bandit", "variances"),
    [
        (bl.GaussianBandit(means=[-1, 5], noise_sd=3), [9, 9]),
        (bl.BernoulliBandit([0, 0.3, 1]), [0, 0.21, 0]),
        (bl.EmpiricalBandit({"a": [7], "b": [1, 2, 6]}), [0, 14 / 3]),
    ],
)
def test_rewards_have_expected_mean_and_variance(bandit, variances):
    result = bl.simulate(bandit, RANDOM_AGENT, runs=500, steps=60, history=True)
    for arm, (mean, variance) in enumerate(zip(bandit.means, variances, strict=True)):
        rewards = result.reward.history[result.choices == arm]
        assert_mean(bl.Average(rewards), mean)
        assert_mean(bl.Average((rewards - mean) ** 2), variance)


@pytest.mark.parametrize(("runs", "arms"), [(2000, 10), (100, 200)])
def test_prior_and_drift_variances_add(runs, arms):
    bandit = bl.GaussianBandit(arms, prior_mean=4, prior_sd=2, drift_sd=0.5)
    errors = bl.simulate(bandit, RANDOM_AGENT, runs=runs, steps=40).true_values - 4
    assert_mean(bl.Average(errors.ravel()), 0)
    assert_mean(bl.Average(errors.ravel() ** 2), 4 + 40 * 0.25)
    assert_mean(bl.Average((errors[:, ::2] * errors[:, 1::2]).ravel()), 0)


def test_empirical_rewards_are_sampled_uniformly():
    result = bl.simulate(
        bl.EmpiricalBandit({"a": [0, 1], "b": [2, 3, 4]}), RANDOM_AGENT, steps=5, history=True
    )
    assert_frequencies(result.reward.history.astype(int), [1 / 4] * 2 + [1 / 6] * 3)


def test_equal_empirical_arms_tie():
    assert set(bl.EmpiricalBandit({n: [0.1] * n for n in range(1, 30)}).means) == {0.1}
    assert len(set(bl.EmpiricalBandit({1: [0.1, 0.2, 0.3], 2: [0.3, 0.2, 0.1] * 7}).means)) == 1


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(st.lists(st.integers(-40, 40), min_size=1, max_size=3), min_size=2, max_size=12),
    st.sampled_from([0, 10**4, 10**10]),
    st.sampled_from([1, 1000]),
)
def test_empirical_means_rank_like_exact_fractions(tenths, offset, repeats):
    exact = np.array([Fraction(sum(row), len(row)) for row in tenths])
    rows = [[(offset + n) / 10 for n in row] * repeats for row in tenths]
    means = np.array(bl.EmpiricalBandit(dict(enumerate(rows))).means)
    np.testing.assert_array_equal(means[:, None] >= means, exact[:, None] >= exact)


def test_empirical_means_merge_only_within_rounding_error():
    bandit = bl.EmpiricalBandit({"a": [1.1, 2.2], "b": [1.3, 2.0]})
    assert bl.simulate(bandit, RANDOM_AGENT, runs=20, steps=5).optimal.over().mean == 1
    means = bl.EmpiricalBandit({"low": [-1], "imprecise": [1e90, -1e90], "high": [2]}).means
    assert means[::2] == (-1, 2)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, object])
@pytest.mark.parametrize(
    "create_bandit",
    [
        lambda m: bl.GaussianBandit(means=m),
        bl.BernoulliBandit,
        lambda m: bl.EmpiricalBandit({"a": m}),
    ],
)
def test_bandits_copy_any_dtype_and_survive_pickling(create_bandit, dtype):
    values = np.array([1, 0, 1], dtype)
    bandit = create_bandit(values)
    values[:] = 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        bandit.means = ()
    copied = pickle.loads(pickle.dumps(bandit))
    assert_same_result(
        *(
            bl.simulate(b, RANDOM_AGENT, runs=3, steps=9)
            for b in (copied, create_bandit([1.0, 0.0, 1.0]))
        )
    )
