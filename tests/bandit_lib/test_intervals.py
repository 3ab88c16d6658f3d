import math

import numpy as np
import pytest

import bandit_lib as bl

EXPERIMENT_COUNT = 2000


def create_binary_sample(successes, size):
    return np.arange(size) < successes


def assert_covers(sample_first, sample_second, difference, level=0.95):
    """Fail if the simulated coverage is more than three standard errors below ``level``."""
    rng = np.random.default_rng(0)
    intervals = [
        bl.estimate_difference(sample_first(rng), sample_second(rng), level)
        for _ in range(EXPERIMENT_COUNT)
    ]
    coverage = np.mean([interval.low <= difference <= interval.high for interval in intervals])
    assert coverage >= level - 3 * math.sqrt(level * (1 - level) / EXPERIMENT_COUNT)


@pytest.mark.parametrize(
    ("first", "second", "low", "high"),
    [((56, 70), (48, 80), 0.0524, 0.3339), ((100, 10_000), (0, 100), -0.0270, 0.0121)],
)
def test_binary_outcomes_give_newcombes_interval(first, second, low, high):
    interval = bl.estimate_difference(create_binary_sample(*first), create_binary_sample(*second))
    assert (interval.low, interval.high) == pytest.approx((low, high), abs=5e-5)
    assert interval.estimate == pytest.approx(first[0] / first[1] - second[0] / second[1])


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999, 1 - 1e-9])
def test_margin_matches_closed_forms_of_students_quantile(level):
    # Beside a constant sample of the same size, the margin is the first sample's own.
    one_degree = bl.estimate_difference([1, 3], [0, 0], level)
    assert one_degree.high - 2 == pytest.approx(math.tan(math.pi * level / 2), rel=1e-5)
    two_degrees = bl.estimate_difference([1, 2, 3], [0, 0, 0], level)
    expected = level * math.sqrt(2 / (1 - level**2)) / math.sqrt(3)
    assert 2 - two_degrees.low == pytest.approx(expected, rel=1e-5)


def test_large_samples_give_normal_interval():
    first, second = np.random.default_rng(0).normal(0, [[1], [3]], (2, 200_000))
    interval = bl.estimate_difference(first, second)
    stderr = bl.Average(first).unpaired_difference(bl.Average(second)).stderr
    assert interval.high - interval.estimate == pytest.approx(1.959964 * stderr, rel=1e-5)


@pytest.mark.parametrize("sizes", [(2, 2), (2, 10), (3, 30), (5, 5), (40, 40)])
@pytest.mark.parametrize("deviation", [0.2, 3])
def test_coverage_with_few_rows_and_unequal_variances(sizes, deviation):
    assert_covers(
        lambda rng: rng.normal(1, deviation, sizes[0]), lambda rng: rng.normal(0, 1, sizes[1]), 1
    )


@pytest.mark.parametrize(
    ("sizes", "rates", "level"),
    [
        ((100, 10_000), (0.01, 0.01), 0.95),
        ((1, 100), (0.15, 0.15), 0.95),
        ((2, 2), (0.5, 0.5), 0.95),
        ((5, 5), (0.4, 0.4), 0.95),
        ((20, 30), (0.3, 0.1), 0.95),
        ((200, 200), (0.5, 0.4), 0.8),
        ((200, 200), (0.05, 0.02), 0.99),
    ],
)
def test_coverage_with_binary_outcomes(sizes, rates, level):
    assert_covers(
        lambda rng: rng.random(sizes[0]) < rates[0],
        lambda rng: rng.random(sizes[1]) < rates[1],
        rates[0] - rates[1],
        level,
    )


@pytest.mark.parametrize("purchase_rate", [0.05, 1])
def test_coverage_when_small_sample_misses_rare_large_outcomes(purchase_rate):
    def sample_revenue(rng, size):
        return rng.lognormal(0, 1, size) * (rng.random(size) < purchase_rate)

    assert_covers(lambda rng: sample_revenue(rng, 20), lambda rng: sample_revenue(rng, 500), 0)


@pytest.mark.parametrize("scale", [3.5, 1e-200, 1e15])
@pytest.mark.parametrize("samples", [([0, 1, 1], [0, 0, 0, 1]), ([1, 2, 6], [3, 5])])
def test_interval_follows_units_and_order(samples, scale):
    first, second = map(np.array, samples)
    interval = bl.estimate_difference(first, second)
    swapped = bl.estimate_difference(scale * (second + 2), scale * (first + 2))
    expected = -interval.high, -interval.low
    assert (swapped.low / scale, swapped.high / scale) == pytest.approx(expected)


def test_constant_samples_give_interval_containing_zero():
    same = bl.estimate_difference([0.1] * 3, [0.1] * 7)
    assert repr(same) == "0 (95% confidence interval: 0 to 0)"
    for first, second in ([3, 3], [5, 5]), ([0] * 20, [0] * 20), ([1] * 20, [1] * 20):
        interval = bl.estimate_difference(first, second)
        assert interval.low < 0 < interval.high


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [3, 4], 95), "level must be between 0 and 1, such as 0.95; got 95"),
        (([1, 2], [3, 4], 1), "level must be between"),
        (([1, 2], [3.5]), r"second must be at least two outcomes.*got \[3.5\]"),
        (([], [3, 4]), "first must be a flat list of at least one number"),
        (([1, np.nan], [3, 4]), r"first\[1\] must be a number"),
    ],
)
def test_invalid_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        bl.estimate_difference(*arguments)
