"""Statistical assertions, with tolerances that come from standard errors."""

import math

import numpy as np


def assert_mean(average, expected, rounding=0.0):
    """Assert that ``average`` is within four standard errors of ``expected``."""
    assert abs(average.mean - expected) <= 4 * average.stderr + rounding + 1e-12, average


def assert_frequencies(arms, probabilities):
    """Assert that independent ``arms`` have these ``probabilities``, by a chi-squared test."""
    expected = np.asarray(probabilities, dtype=float) * np.size(arms)
    observed = np.bincount(np.ravel(arms), minlength=len(expected))
    is_possible = expected > 0
    assert len(observed) == len(expected) and not observed[~is_possible].any(), (
        "an impossible arm was drawn"
    )
    if degrees_of_freedom := is_possible.sum() - 1:
        statistic = ((observed - expected)[is_possible] ** 2 / expected[is_possible]).sum()
        # The Wilson-Hilferty cube root is close to normal.
        variance = 2 / (9 * degrees_of_freedom)
        assert (statistic / degrees_of_freedom) ** (1 / 3) <= 1 - variance + 4 * math.sqrt(variance)


def assert_same_result(actual, expected):
    for name in ("reward", "optimal", "regret"):
        np.testing.assert_array_equal(getattr(actual, name).mean, getattr(expected, name).mean)
        np.testing.assert_array_equal(getattr(actual, name).stderr, getattr(expected, name).stderr)
    for name in ("estimates", "counts", "true_values"):
        np.testing.assert_array_equal(getattr(actual, name), getattr(expected, name))
