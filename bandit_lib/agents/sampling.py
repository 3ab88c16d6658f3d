"""Sample an arm for each run. This is where ties are broken: uniformly at random.

A greedy policy gives equal weight to every tied maximum, and :func:`sample_categorical` draws one.
``FastEpsilonGreedy`` breaks its ties by :func:`invert_cdf` too, or by rejection sampling.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._validation import FloatArray, IntArray
from ..policies import is_maximum


def sample_categorical(weights: NDArray[Any], rng: np.random.Generator) -> IntArray:
    """Return an arm for each row of ``weights``, with probability proportional to its weight."""
    return invert_cdf(weights, rng.random(len(weights)))


def argmax_with_random_tie_breaking(scores: FloatArray, rng: np.random.Generator) -> IntArray:
    """Return the arm with the highest score in each row. Only a tie draws from ``rng``."""
    maxima = is_maximum(scores)
    if np.count_nonzero(maxima) > len(maxima):
        return sample_categorical(maxima, rng)
    return invert_cdf(maxima, np.zeros(len(maxima)))


def invert_cdf(weights: NDArray[Any], uniforms: FloatArray) -> IntArray:
    """Return each row's first arm whose cumulative share of ``weights`` exceeds its uniform."""
    runs, arms = weights.shape
    if runs == 1:
        cdf = weights[0].cumsum(dtype=np.float64)
        return np.asarray(cdf.searchsorted(uniforms * cdf[-1], "right"))
    count_dtype = np.min_scalar_type(arms)
    dtype = count_dtype if weights.dtype == bool else np.dtype(np.float64)
    if runs > 16 * arms:  # cumsum is slow along many short rows
        cdf = weights.T.astype(dtype, order="C")
        for arm in range(1, arms):
            cdf[arm] += cdf[arm - 1]
    else:
        cdf = weights.cumsum(axis=1, dtype=dtype).T
    is_below = cdf <= (uniforms * cdf[-1]).astype(dtype, copy=False)
    return np.asarray(np.add.reduce(is_below.view(np.uint8), axis=0, dtype=count_dtype), np.intp)
