"""Recompute each question's answer independently, from the numbers in its text."""

from functools import partial
from itertools import product

import numpy as np
from pytest import approx

import bandit_lib as bl
from tests.questions.support import extract_cases, extract_numbers, generate_versions

get_cases = partial(extract_cases, "convergence")


def test_one_more_pull():
    for answer, old_mse, sd, alpha in get_cases("one-more-pull"):
        cases = product([-(old_mse**0.5), old_mse**0.5], [-sd, sd])
        assert answer == approx(np.mean([(q + alpha * (r - q)) ** 2 for q, r in cases]))


def test_not_enough_fuel():
    for answer, bias, first_step, ratio, _ in get_cases("not-enough-fuel"):
        step_sizes = first_step * ratio ** np.arange(500)
        assert answer == approx(bias * (1 - step_sizes.sum()))
        assert 0 < answer <= bias * np.prod(1 - step_sizes)


def test_which_conditions():
    def is_summable(power):  # Cauchy's condensation test
        return 2 * 2**-power < 1

    option_by_sums = {
        (False, True): "Both",
        (False, False): "Only the first",
        (True, True): "Only the second",
    }
    observed_options = set()
    for version in generate_versions("convergence", "which-conditions"):
        power = extract_numbers(version.text)[-1]
        assert list(version.right) == [option_by_sums[is_summable(power), is_summable(2 * power)]]
        observed_options |= set(version.right)
    assert observed_options == set(option_by_sums.values())


def test_late_jump():
    for answer, old_pulls, percent in get_cases("late-jump"):
        assert np.repeat([0, 100], [int(old_pulls), round(answer)]).mean() == approx(
            percent, abs=0.05
        )


def test_best_third_step():
    [(answer, mse, sd)] = [(a, b**2, sd) for a, b, sd in get_cases("best-third-step")]
    alphas = np.linspace(0, 1, 100_001)
    for _ in range(3):
        next_mse = (1 - alphas) ** 2 * mse + alphas**2 * sd**2
        mse, best_alpha = next_mse.min(), alphas[next_mse.argmin()]
    assert answer == approx(best_alpha, abs=1e-5)


def test_peek_limit():
    [(answer,)] = get_cases("peek-limit")
    mean = 0
    for n in range(1, 10_001):
        mean = (mean + (1 - mean) / n + mean - mean / (2 * n)) / 2
    assert answer == approx(mean, abs=1e-3)


def test_whole_run_bound():
    for answer, count, _, sd, threshold, _ in get_cases("whole-run-bound"):
        # Two walks with steps of ±sd: one is free, and one is absorbed past the threshold.
        free_pmf, absorbed_pmf, exit_probability = np.array([1.0]), np.array([1.0]), 0
        for _ in range(int(count)):
            free_pmf = np.convolve(free_pmf, [0.5, 0, 0.5])
            absorbed_pmf = np.convolve(absorbed_pmf, [0.5, 0, 0.5])
            positions = sd * (np.arange(len(free_pmf)) - len(free_pmf) // 2)
            exit_probability += absorbed_pmf[abs(positions) > threshold].sum()
            absorbed_pmf[abs(positions) > threshold] = 0
        assert answer == approx(free_pmf @ positions**2 / threshold**2)
        assert exit_probability <= answer < 1


def test_dark_spell():
    for answer, _, start, end in get_cases("dark-spell"):
        assert answer == approx(1 - np.prod(1 - 1 / np.arange(start + 1, end + 1)))


def test_frozen_estimate():
    for answer, initial, true_value, *_ in get_cases("frozen-estimate"):
        mean_estimates = bl.running_estimates(
            np.full(2000, true_value), lambda n: 1 / (n + 1) ** 2, initial
        )
        assert answer == approx(mean_estimates[-1], abs=0.01)


def test_smaller_error():
    for answer, millions, _, _, root, factor in set(get_cases("smaller-error")):
        alpha, final_alpha = ((1e6 * pulls) ** (-1 / root) for pulls in (millions, answer))
        variance_ratio = bl.theory.stationary_variance(alpha) / bl.theory.stationary_variance(
            final_alpha
        )
        assert variance_ratio == approx(factor, rel=alpha)
