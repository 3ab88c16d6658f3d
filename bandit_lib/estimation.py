"""The incremental update of an estimate, and the linear recurrence of which it is a case."""

from typing import Any

import numpy as np

from ._validation import FloatArray, IntArray
from .step_sizes import SampleAverage, StepSize, StepSizeTable, is_formula


def update_estimate(
    estimate: FloatArray, reward: FloatArray, alpha: FloatArray | float
) -> FloatArray:
    """Return ``estimate``, moved the fraction ``alpha`` of the way to ``reward``."""
    error = reward - estimate
    return estimate + alpha * error


class UpdateRule:
    """:func:`update_estimate` under one ``step_size``, for an agent to call once on each step."""

    def __init__(self, step_size: StepSize) -> None:
        self._alphas = StepSizeTable(step_size)
        self._is_integer_average = isinstance(step_size, SampleAverage) and is_formula(step_size)

    def __call__(self, estimates: FloatArray, rewards: FloatArray, n: IntArray) -> FloatArray:
        """Return each estimate after its n-th reward."""
        estimates = update_estimate(estimates, rewards, self._alphas.look_up(n))
        # Rewards 0, 0, 1 and 0, 1, 0 should tie, but rounding error separates them. So while all
        # rewards are integers, an average is rounded to exactly an integer over n.
        if self._is_integer_average:
            self._is_integer_average = not np.count_nonzero(np.rint(rewards) != rewards)
        if self._is_integer_average:
            pulls = n.astype(np.float64)
            estimates = np.rint(estimates * pulls) / pulls
        return estimates


def solve_linear_recurrence(decay: FloatArray | float, x: FloatArray) -> FloatArray:
    """Compute ``x[n] += decay[n] * x[n - 1]`` in place along the last axis, and return ``x``.

    This is a parallel scan: two consecutive steps are one step of the same form, so the odd
    indices are a problem of half the size. It divides by no product, so nothing overflows.
    """

    def get_decay(indices: slice) -> Any:
        return decay[indices] if isinstance(decay, np.ndarray) else decay

    if (length := x.shape[-1]) > 1:
        odd_decay = get_decay(np.s_[1::2])
        odd = odd_decay * x[..., :-1:2]
        odd += x[..., 1::2]
        x[..., 1::2] = solve_linear_recurrence(odd_decay * get_decay(np.s_[:-1:2]), odd)
        x[..., 2::2] += get_decay(np.s_[2::2]) * odd[..., : (length - 1) // 2]
    return x
