"""What a simulation returns: averages over runs, each with its standard error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _validation
from .._validation import FloatArray, format_argument_error
from ..plotting import Chart, Line, Panel

AXIS_LABELS = {"reward": "Average reward", "optimal": "Optimal choices", "regret": "Regret"}


def _compute_mean_and_stderr(samples: FloatArray) -> tuple[Any, Any]:
    mean = samples.mean(axis=0)
    if len(samples) == 1:
        return mean, mean * np.nan
    return mean, samples.std(axis=0, ddof=1) / math.sqrt(len(samples))


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Average:
    """The mean of one number from each independent run, and its standard error.

    Subtracting two averages from the same comparison pairs them run by run. For two from
    separate simulations, use :meth:`unpaired_difference`. To compare two options' rows of a table,
    use :func:`estimate_difference`, which also holds for few rows and for rare outcomes.

    >>> Average([1, 2, 3, 6])
    3.0 ± 1.1

    Attributes:
        per_run: The numbers.
        mean: Their mean.
        stderr: Its standard error, which is NaN for a single run.
    """

    per_run: FloatArray
    mean: float
    stderr: float

    def __init__(self, per_run: ArrayLike) -> None:
        samples = _validation.validate_vector("per_run", per_run).copy()
        mean, stderr = _compute_mean_and_stderr(samples)
        if len(samples) > 1 and samples.min() == samples.max():
            mean, stderr = samples[0], 0  # any spread would be rounding error
        _validation.set_frozen_fields(self, per_run=samples, mean=float(mean), stderr=float(stderr))

    def __sub__(self, other: Average) -> Average:
        if not isinstance(other, Average):
            return NotImplemented
        if (runs := len(self.per_run)) != len(other.per_run):
            name = "the runs of a subtracted average"
            allowed = f"{runs} too, to be paired (or use unpaired_difference)"
            raise ValueError(format_argument_error(name, allowed, len(other.per_run)))
        return Average(self.per_run - other.per_run)

    def unpaired_difference(self, other: Average) -> Difference:
        r"""Return this mean minus an independent one. They may have different numbers of runs.

        Independent errors add in squares, so the standard error is :math:`\sqrt{s_1^2 + s_2^2}`.

        >>> Average([4, 6, 8]).unpaired_difference(Average([1, 3]))
        4.0 ± 1.5
        """
        if not isinstance(other, Average):
            raise TypeError(format_argument_error("other", "an Average", other))
        return Difference(self.mean - other.mean, math.hypot(self.stderr, other.stderr))

    def __repr__(self) -> str:
        return _format_mean(self.mean, self.stderr)


@dataclass(frozen=True, repr=False)
class Difference:
    """The difference of two independent averages: its ``mean`` and its ``stderr``."""

    mean: float
    stderr: float

    def __repr__(self) -> str:
        return _format_mean(self.mean, self.stderr)


def _format_mean(mean: float, stderr: float) -> str:
    """Format ``mean`` ± ``stderr``, to the second significant figure of ``stderr``."""
    if not stderr > 1e-14 * abs(mean):  # a smaller one is only rounding error
        return f"{mean:.6g}"
    digits = min(12, max(0, 1 - math.floor(math.log10(stderr))))
    return f"{mean:.{digits}f} ± {stderr:.{digits}f}"


@dataclass(frozen=True, repr=False, eq=False)
class Curve:
    """One measure at each step, averaged over independent runs.

    Attributes:
        steps: The steps, counted from 1.
        mean: The average over runs at each step.
        stderr: Its standard error, which is NaN for a single run.
        history: Each run's values, shaped (runs, steps), or None unless asked for.
    """

    steps: NDArray[Any]
    mean: FloatArray
    stderr: FloatArray
    history: FloatArray | None = None
    _totals: dict[int, FloatArray] = field(default_factory=dict)
    _stderr_of_total: FloatArray | None = None

    @classmethod
    def of(cls, history: ArrayLike) -> Curve:
        """Return the curve of your own (runs, steps) table."""
        table = _validation.validate_series("history", history)
        if table.ndim != 2 or not table.size:
            raise ValueError(format_argument_error("history", "shaped (runs, steps)", history))
        return cls(np.arange(1, table.shape[1] + 1), *_compute_mean_and_stderr(table), table)

    def over(self, first: int = 1, last: int | None = None) -> Average:
        """Average over the steps from ``first`` to ``last`` within each run, then across runs.

        Steps of one run are correlated, so this is the way to a valid standard error. Any
        window but the whole run needs ``windows=[(first, last)]`` or ``history=True``.
        """
        end = int(self.steps[-1])
        first = _validation.validate_integer("first", first, 1, end)
        last = end if last is None else _validation.validate_integer("last", last, first, end)
        if self.history is not None:
            return Average(self.history[:, first - 1 : last].mean(axis=1))
        if not {first - 1, last} <= {0, *self._totals}:
            raise ValueError(
                f"Steps {first} to {last} were not kept for each run. "
                f"Simulate with windows=[({first}, {last})] or history=True."
            )
        return Average((self._totals[last] - self._totals.get(first - 1, 0)) / (last - first + 1))

    def cumulative(self) -> Curve:
        """Return the running total at every step, such as the total regret so far."""
        if self.history is not None:
            return Curve.of(self.history.cumsum(axis=1))
        if self._stderr_of_total is None:
            raise ValueError(
                "A total of totals needs every run's steps. Simulate with history=True."
            )
        return Curve(self.steps, self.mean.cumsum(), self._stderr_of_total)

    def line(self, label: str = "", colour: str | None = None, *, style: str = "solid") -> Line:
        """Return the curve as a line for a chart, with a band of two standard errors each way."""
        return Line(self.steps, self.mean, label, colour, stderr=self.stderr, style=style)

    def __repr__(self) -> str:
        first, last = self.mean[0], self.mean[-1]
        return f"Curve({len(self.steps)} steps, mean from {first:.4g} to {last:.4g})"


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """What one agent did over many runs.

    Attributes:
        reward: The reward at each step.
        optimal: The fraction of runs that chose a best arm. Every tied best arm counts.
        regret: The best true value minus the chosen arm's, at each step.
        estimates: The final estimates, shaped (runs, arms). For an agent of your own they are its
            attribute ``estimates``, or NaN if it has none.
        counts: The final pull counts, shaped (runs, arms).
        true_values: The true values after the last step, shaped (runs, arms).
        choices: The arms pulled, shaped (runs, steps), or None without ``history=True``.
    """

    reward: Curve
    optimal: Curve
    regret: Curve
    estimates: FloatArray
    counts: NDArray[np.int64]
    true_values: FloatArray
    choices: NDArray[np.int32] | None

    def plot(self, measures: Sequence[str] = ("reward", "optimal")) -> Chart:
        """Return a chart with a panel for each of "reward", "optimal" and "regret" named."""
        return Comparison({"": self}).plot(measures)

    def __repr__(self) -> str:
        runs, arms = self.counts.shape
        size = f"{runs} runs × {len(self.reward.steps)} steps × {arms} arms"
        means = ", ".join(f"{name} {getattr(self, name).over()}" for name in AXIS_LABELS)
        return f"Result({size}; per step: {means})"


class Comparison(dict[Any, Result]):
    """A dictionary of results by label, which plots them together."""

    def plot(self, measures: Sequence[str] = ("reward", "optimal")) -> Chart:
        """Return a chart with a panel for each of "reward", "optimal" and "regret" named."""
        panels = []
        for name in [measures] if isinstance(measures, str) else measures:
            _validation.validate_choice("measure", name, AXIS_LABELS)
            lines = [getattr(r, name).line(str(label)) for label, r in self.items()]
            panels.append(Panel(lines, "Step", AXIS_LABELS[name], percent=name == "optimal"))
        return Chart(panels)

    def __repr__(self) -> str:
        return "{" + ",\n ".join(f"{label!r}: {result}" for label, result in self.items()) + "}"
