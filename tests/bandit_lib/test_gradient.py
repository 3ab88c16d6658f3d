import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bandit_lib as bl


@pytest.mark.parametrize("baseline", [True, False])
def test_preferences_match_reference_loop(baseline):
    agent = bl.GradientAgent(0.3, baseline)
    result = bl.simulate(bl.GaussianBandit(3, prior_mean=4), agent, runs=5, steps=30, history=True)
    for arms, rewards, final in zip(
        result.choices, result.reward.history, result.estimates, strict=True
    ):
        preferences = np.zeros(3)
        for t, arm in enumerate(arms):
            policy = np.exp(preferences) / np.exp(preferences).sum()
            advantage = rewards[t] - baseline * rewards[: t + 1].mean()
            preferences += 0.3 * advantage * (np.eye(3)[arm] - policy)
        assert_allclose(final, preferences, atol=1e-10)


def test_baseline_makes_choices_invariant_to_reward_shift():
    low, high = (
        bl.simulate(bl.GaussianBandit(prior_mean=mean), bl.GradientAgent(0.1), runs=20, steps=50)
        for mean in (0, 1000)
    )
    assert_array_equal(low.counts, high.counts)


@pytest.mark.filterwarnings("error")
def test_huge_preferences_do_not_overflow():
    agent = bl.GradientAgent(100, baseline=False)
    result = bl.simulate(bl.GaussianBandit(prior_mean=1e9), agent, runs=20, steps=10)
    assert (result.counts.max(axis=1) == 10).all() and np.isfinite(result.estimates).all()
