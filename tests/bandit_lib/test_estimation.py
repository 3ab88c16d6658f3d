import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import bandit_lib as bl
from bandit_lib.simulation.single_arm import CHUNK_SIZE

step_sizes = st.one_of(
    st.just(bl.SampleAverage()),
    st.builds(bl.ConstantStep, st.floats(1e-6, 1)),
    st.builds(bl.UnbiasedStep, st.floats(1e-6, 1)),
    st.builds(bl.PowerStep, st.floats(0.01, 10), st.floats(0, 3)),
    st.just(lambda n: n % 3 / 2),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(
    step_sizes, st.sampled_from([(), (3,), (2, 2), (600,)]), st.integers(0, 70), st.floats(-9, 9)
)
def test_running_estimates_match_loop_for_every_shape(step_size, series, length, initial):
    rewards = np.random.default_rng(length).normal(size=(*series, length))
    original, expected, estimate = rewards.copy(), np.empty_like(rewards), initial
    for n in range(length):
        expected[..., n] = estimate = estimate + step_size(n + 1) * (rewards[..., n] - estimate)
    assert_allclose(bl.running_estimates(rewards, step_size, initial), expected, atol=1e-12)
    assert_array_equal(rewards, original)


@pytest.mark.parametrize("length", [CHUNK_SIZE + 1, 2 * CHUNK_SIZE + 101])
def test_long_series_agree_with_pandas(length):
    rewards = pd.Series(np.random.default_rng(0).normal(size=length))
    for step_size, expected in [
        (bl.SampleAverage(), rewards.expanding()),
        (bl.UnbiasedStep(0.1), rewards.ewm(alpha=0.1)),
        (bl.ConstantStep(0.1), rewards.ewm(alpha=0.1, adjust=False)),
    ]:
        assert_allclose(
            bl.running_estimates(rewards, step_size, rewards[0]), expected.mean(), atol=1e-11
        )


@pytest.mark.parametrize("dtype", [list, bool, np.uint8, np.int64, np.float16, np.float32, object])
def test_running_estimates_convert_any_dtype_to_float(dtype):
    values = [1, 0, 0, 1, 1] * 200
    rewards = values if dtype is list else np.array(values, dtype)
    estimates = bl.running_estimates(rewards)
    assert estimates.dtype == np.float64
    assert_array_equal(estimates, bl.running_estimates(np.array(values, float)))


def test_running_estimates_keep_precision_near_1e9():
    noise = np.random.default_rng(0).normal(size=5000)
    shifted = bl.running_estimates(1e9 + noise) - 1e9
    assert_allclose(shifted, noise.cumsum() / np.arange(1, 5001), atol=1e-4)


def test_maximum_initial_estimate_keeps_first_reward_precision():
    assert bl.running_estimates([0.3], initial=1e12)[0] == pytest.approx(0.3, abs=1e-4)
