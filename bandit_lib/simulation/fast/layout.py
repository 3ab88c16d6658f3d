"""The memory layout of a simulation: flat (runs, arms) tables, and blocks of steps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._validation import FloatArray, IntArray
from ...agents.tables import choose_memory_order


def get_block_length(runs: int) -> int:
    """Return how many steps to sample or reduce at once: few calls, yet within the cache."""
    return max(1, min(256, (1 << 15) // runs))


class Layout:
    """Maps a (runs, arms) table to a flat array, which numpy indexes faster."""

    def __init__(self, runs: int, arms: int) -> None:
        self.shape, self.order = (runs, arms), choose_memory_order(runs, arms)
        self._offsets = np.arange(runs) * (arms if self.order == "C" else 1)
        self._stride = np.array(runs, np.intp)
        self._cached_arms = self._cached_indices = self._offsets

    def get_flat_indices(self, arms: IntArray) -> IntArray:
        """Return the flat index of each run's arm. The environment and the agent share a cache."""
        if self.shape[0] == 1:
            return arms
        if arms is not self._cached_arms:
            shifts = arms if self.order == "C" else arms * self._stride
            self._cached_arms, self._cached_indices = arms, self._offsets + shifts
        return self._cached_indices

    def reshape(self, flat: NDArray[Any]) -> NDArray[Any]:
        """Return the (runs, arms) view of ``flat``."""
        return flat.reshape(self.shape, order=self.order)

    def take_rows(self, flat: FloatArray, runs: IntArray) -> FloatArray:
        """Return a C-contiguous copy of the rows of ``runs``."""
        if self.order == "C":
            return flat.reshape(self.shape).take(runs, 0)
        return flat.reshape(-1, self.shape[0]).take(runs, 1).T.copy()
