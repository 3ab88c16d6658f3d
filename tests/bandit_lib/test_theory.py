"""Closed forms, against values worked out by other means and against simulation."""

import math

import numpy as np
import pytest
from pytest import approx

import bandit_lib as bl
from bandit_lib import theory
from tests.bandit_lib.support import assert_mean

STEP_SIZES = [
    bl.SampleAverage(),
    bl.ConstantStep(0.2),
    bl.UnbiasedStep(0.2),
    bl.PowerStep(2, 0.7),
    lambda n: 1 / (n + 1),
]


@pytest.mark.parametrize("step_size", STEP_SIZES)
def test_weights_reproduce_estimate_and_error(step_size):
    rewards, weights = np.random.default_rng(0).normal(size=30), theory.weights(step_size, 30)
    assert weights.sum() == approx(1)
    assert weights @ [5, *rewards] == approx(bl.running_estimates(rewards, step_size, 5)[-1])
    error = theory.error(step_size, 30, initial_error=5, noise_sd=2)
    assert error.bias[-1] == approx(5 * weights[0])
    assert error.variance[-1] == approx(4 * (weights[1:] ** 2).sum())


def test_weights_edge_cases():
    assert theory.weights(bl.ConstantStep(0.5), 0).tolist() == [1]
    assert theory.weights(bl.ConstantStep(1), 2).tolist() == [0, 0, 1]
    assert theory.weights(bl.ConstantStep(0.5), 2).tolist() == [0.25, 0.25, 0.5]


def test_error_matches_closed_forms():
    n = np.arange(1, 21)
    average = theory.error(bl.SampleAverage(), 20, initial_error=4, noise_sd=2)
    assert average.mse == approx(4 / n)
    constant = theory.error(bl.ConstantStep(0.1), 20, initial_error=4, noise_sd=2)
    assert (constant.bias[-1], constant.variance[-1]) == approx((0.486307, 0.207415), abs=1e-6)
    unbiased = theory.error(bl.UnbiasedStep(0.1), 20, initial_error=4, noise_sd=2)
    assert unbiased.mse == approx(4 / 19 * (1 + 0.9**n) / (1 - 0.9**n))


@pytest.mark.parametrize(
    ("scale", "power", "limit"), [(1, 0.5, 1 / (2 * 1e5**0.5)), (2, 1, 4 / (3 * 1e5))]
)
def test_power_step_convergence_rate(scale, power, limit):
    assert theory.error(bl.PowerStep(scale, power), 1e5).mse[-1] == approx(limit, rel=0.01)


def test_bias_persists_under_fast_decay():
    slow_bias = theory.error(bl.PowerStep(0.3, 1), 50, initial_error=1).bias[-1]
    assert slow_bias == approx(math.gamma(50.7) / (math.gamma(0.7) * math.factorial(50)))
    persistent_bias = theory.error(lambda n: 1 / (n + 1) ** 2, 999, initial_error=1).bias[-1]
    assert persistent_bias == approx(1001 / 2000)


def test_constant_step_time_scales():
    assert theory.half_life(0.1) == approx(6.578813)
    assert theory.half_life(1) == 0
    assert theory.mean_age(0.1) == approx(9)
    assert theory.effective_sample_size(0.1) == approx(19)
    assert theory.stationary_variance(0.1, 2) == approx(4 / 19)


@pytest.mark.parametrize(("target", "sign"), [("now", -1), ("next", 1)])
def test_errors_under_drift(target, sign):
    n, drift = np.arange(1, 301), {"drift_sd": 0.1, "noise_sd": 2, "target": target}
    expected = 4 / n + 0.01 * (n + sign) * (2 * n + sign) / (6 * n)
    assert theory.error(bl.SampleAverage(), 300, **drift).mse == approx(expected)
    steady_state = theory.error(bl.ConstantStep(0.2), 300, **drift).mse[-1]
    assert theory.tracking_error(0.2, **drift) == approx(steady_state)


@pytest.mark.parametrize(
    ("drift_sd", "expected"), [(0.01, 0.009950), (0.1, 0.095125), (0.5, 0.390388)]
)
def test_best_alpha_matches_kalman_gain(drift_sd, expected):
    alpha = theory.best_alpha(drift_sd=drift_sd)
    assert alpha == approx(expected, abs=1e-6)
    assert theory.best_alpha(drift_sd=3 * drift_sd, noise_sd=3) == approx(alpha)
    assert theory.tracking_error(alpha, drift_sd=drift_sd) == approx(alpha)
    assert theory.tracking_error(alpha, drift_sd=drift_sd, target="next") == approx(
        drift_sd**2 / alpha
    )
    assert theory.best_alpha(drift_sd=drift_sd, noise_sd=0) == 1


@pytest.mark.parametrize("step_size", STEP_SIZES)
@pytest.mark.parametrize("drift_sd", [0, 0.5])
def test_error_matches_simulated_arm(step_size, drift_sd):
    bandit = bl.GaussianBandit(means=[1], noise_sd=2, drift_sd=drift_sd)
    result = bl.simulate(bandit, bl.Agent(bl.Greedy(), step_size, 5), runs=20_000, steps=8)
    errors = (result.estimates - result.true_values)[:, 0]
    exact = theory.error(
        step_size, 8, initial_error=4, noise_sd=2, drift_sd=drift_sd, target="next"
    )
    assert_mean(bl.Average(errors), exact.bias[-1])
    assert_mean(bl.Average(errors**2), exact.mse[-1])


@pytest.mark.parametrize(
    ("arms", "expected"),
    [(1, 0), (2, math.pi**-0.5), (5, 1.162964), (10, 1.538753), (1000, 3.241436)],
)
def test_expected_maximum(arms, expected):
    assert theory.expected_maximum(arms) == approx(expected, abs=1e-6)


def test_epsilon_greedy_limits_match_simulation():
    assert theory.limiting_optimal(0.1, 10) == approx(0.91)
    means = [0, 2, 2, 1]
    assert theory.limiting_optimal(0.2, 4, best_arms=2) == approx(0.9)
    assert theory.limiting_regret(0.2, means) == approx(0.15)
    bandit, agent = bl.GaussianBandit(means=means, noise_sd=0), bl.Agent(bl.EpsilonGreedy(0.2))
    result = bl.simulate(bandit, agent, steps=400, windows=[(201, 400)])
    assert_mean(result.optimal.over(201), 0.9)
    assert_mean(result.regret.over(201), 0.15)


@pytest.mark.parametrize("step_size", [bl.SampleAverage(), bl.ConstantStep(0.1)])
def test_lock_in_probabilities_match_simulation(step_size):
    assert theory.lock_in_probabilities([0.6, 0.4]) == approx([0.6, 0.4])
    assert theory.lock_in_probabilities([0.3, 0.2]) == approx([0.6, 0.4])
    agent = bl.Agent(bl.Greedy(), step_size)
    result = bl.simulate(
        bl.BernoulliBandit([0.3, 0.2]), agent, runs=20_000, steps=60, windows=[(60, 60)]
    )
    assert_mean(result.optimal.over(60), 0.6)
