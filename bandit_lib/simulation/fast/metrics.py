"""Reduce a simulation's outcomes to means and standard errors, a block of steps at a time."""

from bisect import bisect_right

import numpy as np

from ..._validation import FloatArray, IntArray
from ..results import Curve
from .layout import get_block_length

REWARD, OPTIMAL, REGRET = range(3)


class MetricsAccumulator:
    """Each measure's mean and variance at each step, and each run's totals at ``checkpoints``."""

    def __init__(self, runs: int, steps: int, checkpoints: list[int], history: bool) -> None:
        self._runs, self._checkpoints = runs, checkpoints
        self._block = np.empty((min(steps, get_block_length(runs)), 3, runs))
        self._slots = [(row[REWARD], row[REGRET]) for row in self._block]
        self._reduced_steps, self._pending_steps = 0, 0
        self._mean, self._squares, self._squares_of_total = np.empty((3, 3, steps))
        self._total = np.zeros((3, runs))
        self._checkpoint_totals: dict[int, FloatArray] = {}
        self._history = np.empty((3, steps, runs)) if history else None
        self.choices = np.empty((steps, runs), np.int32).T if history else None

    def add_step(self, arms: IntArray, rewards: FloatArray, regret: FloatArray) -> None:
        """Record each run's outcome at the next step."""
        reward_slot, regret_slot = self._slots[self._pending_steps]
        reward_slot[...], regret_slot[...] = rewards, regret
        if self.choices is not None:
            self.choices[:, self._reduced_steps + self._pending_steps] = arms
        self._pending_steps += 1
        if self._pending_steps == len(self._slots):
            self._reduce_block()

    def add_block(self, arms: IntArray, rewards: FloatArray, regret: FloatArray) -> None:
        """Record the outcomes of one whole block, or of the last, shaped (steps, runs)."""
        self._pending_steps = count = len(arms)
        self._block[:count, REWARD], self._block[:count, REGRET] = rewards, regret
        if self.choices is not None:
            self.choices[:, self._reduced_steps : self._reduced_steps + count] = arms.T
        self._reduce_block()

    def build_curves(self) -> tuple[Curve, Curve, Curve]:
        """Return the curves of reward, optimal choices and regret. Call it once, at the end."""
        if self._pending_steps:
            self._reduce_block()
        for squares in (self._squares, self._squares_of_total):  # to standard errors, in place
            squares /= self._runs * (self._runs - 1) or np.nan
            np.sqrt(squares, out=squares)
        steps = np.arange(1, self._reduced_steps + 1)

        def build_curve(measure: int) -> Curve:
            history = None if self._history is None else self._history[measure].T
            totals = {step: total[measure] for step, total in self._checkpoint_totals.items()}
            mean, stderr = self._mean[measure], self._squares[measure]
            return Curve(steps, mean, stderr, history, totals, self._squares_of_total[measure])

        return build_curve(REWARD), build_curve(OPTIMAL), build_curve(REGRET)

    def _reduce_block(self) -> None:
        block, checkpoints = self._block[: self._pending_steps], self._checkpoints
        start, stop = self._reduced_steps, self._reduced_steps + self._pending_steps
        block[:, OPTIMAL] = block[:, REGRET] == 0
        if self._history is not None:
            self._history[:, start:stop] = block.swapaxes(0, 1)
        mean = np.einsum("ijk->ij", block) / self._runs
        self._mean[:, start:stop] = mean.T
        self._squares[:, start:stop] = _sum_squares(block, mean).T
        mean[0] += self._total.sum(axis=1) / self._runs
        if self._runs < 40:
            block[0] += self._total
            block.cumsum(axis=0, out=block)
        else:  # cumsum is slow down many short columns
            previous = self._total
            for row in block:
                previous = np.add(previous, row, out=row)
        self._squares_of_total[:, start:stop] = _sum_squares(block, mean.cumsum(axis=0)).T
        for step in checkpoints[bisect_right(checkpoints, start) : bisect_right(checkpoints, stop)]:
            self._checkpoint_totals[step] = block[step - start - 1].copy()
        self._total[...], self._reduced_steps, self._pending_steps = block[-1], stop, 0


def _sum_squares(block: FloatArray, mean: FloatArray) -> FloatArray:
    """Return the sum over runs of the squared deviations from ``mean``, by step and measure."""
    runs = block.shape[-1]
    # A dot product is quicker, but a long one would start threads.
    raw = np.vecdot(block, block) if runs <= 10_000 else np.einsum("ijk,ijk->ij", block, block)
    squares: FloatArray = raw - runs * mean**2
    if (is_imprecise := squares < 1e-5 * raw).any():  # cancellation, as with rewards near 1e9
        centred = block[is_imprecise] - mean[is_imprecise][:, None]
        squares[is_imprecise] = np.einsum("ij,ij->i", centred, centred)
    return squares
