"""The estimates of a single arm, from a given sequence of rewards."""

import numpy as np
from numpy.typing import ArrayLike

from .. import step_sizes
from .._validation import FloatArray, validate_initial_estimate, validate_series
from ..estimation import solve_linear_recurrence, update_estimate
from ..step_sizes import ConstantStep, SampleAverage, StepSize
from .adapters.schedules import tabulate_schedule

CHUNK_SIZE = 1 << 18  # rewards that fit in the processor's cache


def running_estimates(
    rewards: ArrayLike, step_size: StepSize = SampleAverage(), initial: float = 0.0
) -> FloatArray:
    r"""Return the estimate after each of the ``rewards``, along the last axis.

    The rule is :math:`Q_{n+1} = Q_n + \alpha_n (R_n - Q_n)`, from :math:`Q_1` = ``initial``, with
    :math:`\alpha_n` = ``step_size(n)``. A table with a series in each row gives a table.

    >>> running_estimates([2, 4, 9], initial=5)
    array([2., 3., 5.])
    """
    series = validate_series("rewards", rewards)
    length, estimates = series.shape[-1], np.empty(series.shape)
    estimate = np.full(series.shape[:-1], validate_initial_estimate(initial))
    step_size = tabulate_schedule("step_size", step_sizes.validate_step_size(step_size), length)
    for start in range(0, length, CHUNK_SIZE):
        stop = min(start + CHUNK_SIZE, length)
        if type(step_size) is ConstantStep:
            alphas: FloatArray | float = step_size.alpha
        else:
            alphas = step_sizes.tabulate_step_sizes(step_size, start + 1, stop)
        if stop - start <= 16 or estimate.size >= 500:  # short or many series: a loop is faster
            for n, alpha in enumerate(np.broadcast_to(alphas, stop - start), start):
                estimates[..., n] = estimate = update_estimate(estimate, series[..., n], alpha)
        else:  # the same rule as a recurrence: Q <- (1 - alpha) Q + alpha R
            chunk = np.multiply(alphas, series[..., start:stop], out=estimates[..., start:stop])
            chunk[..., 0] += (1 - np.ravel(alphas)[0]) * estimate
            estimate = solve_linear_recurrence(1 - alphas, chunk)[..., -1]
    return estimates
