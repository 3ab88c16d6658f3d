"""ε-greedy without a scan of all arms on each step. Its probabilities are the policy's."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..._validation import FloatArray, IntArray, evaluate_schedule
from ...agents.sampling import invert_cdf
from .layout import Layout, get_block_length

PROBE_COUNT = 24
MIN_CELLS_TO_PROBE = 20_000  # a rescan of fewer estimates is faster than probing


class FastEpsilonGreedy:
    """Caches each run's greedy arm, the *leader*, and a threshold between it and the other arms.

    One estimate changes on each step, so the leader seldom does. A run is scanned again only
    when an estimate lands on the wrong side of the threshold, or while it has a tie. Ties are
    therefore broken afresh on every step.
    """

    def __init__(
        self,
        layout: Layout,
        steps: int | None,
        epsilon: float | Callable[[int], float],
        update_rule: Callable[[FloatArray, FloatArray, IntArray], FloatArray],
        initial: float,
        exploration_rng: np.random.Generator,
        tie_rng: np.random.Generator,
    ) -> None:
        self._runs, self._arms = runs, arms = layout.shape
        self._layout, self._steps, self._step = layout, steps, 1
        self._epsilon, self._update_rule = epsilon, update_rule
        self._exploration_rng, self._tie_rng = exploration_rng, tie_rng
        # Only flat tables are stored, because a copy or a pickle would detach a view from its base.
        self._estimates = np.full(runs * arms, initial)
        self._counts = np.zeros(runs * arms, np.intp)
        self._leaders, self._threshold = np.zeros(runs, np.intp), np.zeros(runs)
        self._is_stale = np.ones(runs, bool)
        self._row_starts, self._one = np.arange(runs) * arms, np.array(1, np.intp)
        self._is_wide = arms > 4 * PROBE_COUNT
        self._upper_bound = np.full(runs, np.inf)  # bounds the estimates, if _is_wide
        self._explorations: list[tuple[IntArray, IntArray] | None] = []

    @property
    def estimates(self) -> FloatArray:
        return self._layout.reshape(self._estimates)

    @property
    def counts(self) -> IntArray:
        return self._layout.reshape(self._counts)

    def choose(self) -> IntArray:
        if not self._explorations:
            self._sample_explorations()
        runs = self._is_stale.nonzero()[0]
        if self._is_wide and len(runs) * self._arms > MIN_CELLS_TO_PROBE:
            runs = self._break_ties_by_rejection(runs)
        if len(runs):
            self._rescan_runs(runs)
        arms = self._leaders.copy()
        if exploration := self._explorations.pop():
            arms[exploration[0]] = exploration[1]
        return arms

    def update(self, arms: IntArray, rewards: FloatArray) -> None:
        indices = self._layout.get_flat_indices(arms)
        n = self._counts.take(indices) + self._one
        new_estimates = self._update_rule(self._estimates.take(indices), rewards, n)
        self._estimates[indices], self._counts[indices] = new_estimates, n
        crosses_threshold = (new_estimates > self._threshold) ^ (arms == self._leaders)
        self._is_stale = self._is_stale | crosses_threshold
        if self._is_wide:
            np.maximum(self._upper_bound, new_estimates, out=self._upper_bound)
        self._step += 1

    def _sample_explorations(self) -> None:
        """Stack the exploring runs and their arms for a block of steps, the earliest on top."""
        steps, epsilon = get_block_length(self._runs), self._epsilon
        if callable(epsilon):  # never call it past the last step
            steps = min(steps, (self._steps or self._step) - self._step + 1)
            epsilons = evaluate_schedule("epsilon", epsilon, self._step, self._step + steps - 1)
        elif epsilon:
            epsilons = np.array([epsilon])
        else:
            self._explorations = [None] * steps
            return
        uniforms = self._exploration_rng.random((steps, self._runs))
        indices = (uniforms < epsilons[:, None]).ravel().nonzero()[0]
        # A uniform number is a 53-bit integer over 2**53. Its size decides whether to explore,
        # and its last digits select the arm, so the arm does not change when epsilon does.
        digits = (uniforms.take(indices) * 2.0**53).astype(np.int64)
        arms = (digits - digits // self._arms * self._arms).astype(np.intp)  # % is slower
        rows = indices // self._runs
        runs, ends = indices - rows * self._runs, rows.searchsorted(np.arange(steps + 1))
        self._explorations = [
            (runs[start:stop], arms[start:stop]) if start < stop else None
            for stop, start in pairwise(ends[::-1].tolist())
        ]

    def _rescan_runs(self, runs: IntArray) -> None:
        rows = self._layout.take_rows(self._estimates, runs)
        flat, starts = rows.ravel(), self._row_starts[: len(runs)]
        leaders = rows.argmax(1)
        indices = starts + leaders
        maximum = flat[indices]
        flat[indices] = -np.inf
        self._threshold[runs] = second = flat[starts + rows.argmax(1)]
        self._is_stale[runs] = is_tied = maximum == second
        if len(tied := is_tied.nonzero()[0]):
            # A number for every run, so that one run's ties do not shift another's draws.
            uniforms = self._tie_rng.random(self._runs)[runs[tied]]
            flat[indices] = maximum
            leaders[tied] = invert_cdf(rows[tied] == maximum[tied, None], uniforms)
        self._leaders[runs] = leaders
        if self._is_wide:
            self._upper_bound[runs] = maximum

    def _break_ties_by_rejection(self, runs: IntArray) -> IntArray:
        """Break ties among many arms by rejection sampling, and return the runs that remain."""
        # The first random arm to reach the upper bound is a uniform draw from the greedy arms.
        arms = (self._tie_rng.random((len(runs), PROBE_COUNT)) * self._arms).astype(np.intp)
        hits = self.estimates[runs[:, None], arms] == self._upper_bound[runs, None]
        first_hit = (np.arange(len(runs)), hits.argmax(axis=1))
        self._leaders[runs] = arms[first_hit]
        return np.asarray(runs[~hits[first_hit]])
