"""Tables with a row for each run and a column for each arm."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray


def choose_memory_order(runs: int, arms: int) -> Literal["C", "F"]:
    """Return the order that makes the longer axis contiguous. Seeded draws depend on it."""
    return "F" if arms < min(runs, 64) else "C"


def create_table(runs: int, arms: int, value: float) -> NDArray[Any]:
    """Return a (runs, arms) array filled with ``value``, of integers if that is an ``int``."""
    dtype = np.intp if isinstance(value, int) else np.float64
    return np.full((runs, arms), value, dtype, choose_memory_order(runs, arms))
