"""A confidence interval for the difference between two independent samples' means."""

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from .._validation import FloatArray, format_argument_error, validate_number, validate_vector

MAX_LEVEL = 1 - 1e-12  # nearer to 1, a tail's probability is lost in rounding
MIN_UNCORRECTED_SIZE = 10  # for a smaller sample, Wilson's interval needs a continuity correction


@dataclass(frozen=True, repr=False)
class ConfidenceInterval:
    """An estimate, and the range of true values that the data leave plausible.

    Attributes:
        estimate: The observed value.
        low: The lower limit.
        high: The upper limit.
        level: The fraction of repeated experiments whose interval holds the true value.
    """

    estimate: float
    low: float
    high: float
    level: float

    def __repr__(self) -> str:
        half_width = (self.high - self.low) / 2
        spec = f"z.{max(0, 1 - math.floor(math.log10(half_width)))}f" if half_width else "g"
        level_digits = 2 - math.floor(math.log10(1 - self.level))
        return (
            f"{self.estimate:{spec}} ({100 * self.level:.{level_digits}g}% confidence interval: "
            f"{self.low:{spec}} to {self.high:{spec}})"
        )


def estimate_difference(
    first: ArrayLike, second: ArrayLike, level: float = 0.95
) -> ConfidenceInterval:
    """Return the mean of ``first`` minus the mean of ``second``, with a confidence interval.

    The samples must be independent, with sizes that were fixed before the outcomes were seen.
    An interval that includes 0 names no winner.

    Each mean gets an interval of its own, and their margins add in squares. If the outcomes take
    only two values, such as 0 and 1, these are Wilson's intervals, which is Newcombe's method. A
    sample of fewer than 10 gets a continuity correction. Otherwise they are Student's intervals.
    The result is then at least as wide as the pooled-variance interval, because a small sample that
    has missed a rare outcome understates its own variance.

    >>> estimate_difference([1] * 100 + [0] * 9900, [0] * 100)
    0.010 (95% confidence interval: -0.027 to 0.012)

    Args:
        first: One option's outcomes.
        second: The other option's outcomes.
        level: The confidence level, between 0 and 1.

    Raises:
        ValueError: If ``level`` is out of range, or a sample is empty, or has only one outcome
            when the outcomes are not all 0 or 1.
        TypeError: If a sample is not a list of numbers.
    """
    first, second = validate_vector("first", first), validate_vector("second", second)
    level = validate_number("level", level)
    if not 0 < level <= MAX_LEVEL:
        raise ValueError(format_argument_error("level", "between 0 and 1, such as 0.95", level))

    outcomes = np.concatenate([first, second])
    minimum, maximum = float(outcomes.min()), float(outcomes.max())
    is_two_valued = bool(((outcomes == minimum) | (outcomes == maximum)).all())
    if is_two_valued and {minimum, maximum} <= {0, 1}:
        minimum, maximum = 0, 1
    else:
        for name, sample in (("first", first), ("second", second)):
            if len(sample) < 2:
                allowed = "at least two outcomes, to estimate their variance"
                raise ValueError(format_argument_error(name, allowed, sample.tolist()))

    # Scaled to [0, 1], so that equal outcomes differ by exactly 0 and no square underflows.
    scale = maximum - minimum
    first, second = (first - minimum) / (scale or 1), (second - minimum) / (scale or 1)
    compute_margins = _compute_newcombe_margins if is_two_valued else _compute_student_margins
    below, above = compute_margins(first, second, level)
    estimate = scale * float(first.mean() - second.mean())
    return ConfidenceInterval(estimate, estimate - scale * below, estimate + scale * above, level)


def _compute_newcombe_margins(
    first: FloatArray, second: FloatArray, level: float
) -> tuple[float, float]:
    z = -NormalDist().inv_cdf((1 - level) / 2)
    first_below, second_below = (_compute_wilson_margin(sample, z) for sample in (first, second))
    first_above, second_above = (_compute_wilson_margin(1 - each, z) for each in (first, second))
    return math.hypot(first_below, second_above), math.hypot(first_above, second_below)


def _compute_wilson_margin(sample: FloatArray, z: float) -> float:
    """Return the distance from a 0/1 sample's mean down to Wilson's lower limit."""
    n, successes = len(sample), float(sample.sum())
    if n < MIN_UNCORRECTED_SIZE:
        successes = max(0, successes - 0.5)
    radius = z * math.sqrt(successes * (n - successes) / n + z**2 / 4)
    return float(sample.mean()) - (successes + z**2 / 2 - radius) / (n + z**2)


def _compute_student_margins(
    first: FloatArray, second: FloatArray, level: float
) -> tuple[float, float]:
    n, m = len(first), len(second)
    first_variance, second_variance = first.var(ddof=1), second.var(ddof=1)
    separate_margin = math.hypot(
        _compute_t_critical_value(n - 1, level) * math.sqrt(first_variance / n),
        _compute_t_critical_value(m - 1, level) * math.sqrt(second_variance / m),
    )
    pooled_variance = ((n - 1) * first_variance + (m - 1) * second_variance) / (n + m - 2)
    pooled_stderr = math.sqrt(pooled_variance * (1 / n + 1 / m))
    margin = max(separate_margin, _compute_t_critical_value(n + m - 2, level) * pooled_stderr)
    return margin, margin


@lru_cache(maxsize=1024)
def _compute_t_critical_value(degrees_of_freedom: int, level: float) -> float:
    """Return the t for which Student's T lies in [-t, t] with probability ``level``.

    The page has no scipy, so this integrates the density. With T = √ν sinh(u), the density of u is
    proportional to cosh(u) ** -ν, whose tails are negligible beyond the end of the grid.
    """
    nu = degrees_of_freedom
    u = np.linspace(math.acosh(math.exp(50 / nu)), 0, 100_001)
    density = np.cosh(u) ** -nu
    tail = np.cumsum(density) - density / 2
    return math.sqrt(nu) * math.sinh(np.interp(1 - level, tail / tail[-1], u))
