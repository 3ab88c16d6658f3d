"""Step sizes: how far an estimate moves towards its arm's n-th reward."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from . import _validation
from ._validation import FloatArray, IntArray, format_argument_error, validate_field

StepSize = Callable[[int], float]
"""Any function from an arm's pull count n = 1, 2, ... to a number in [0, 1]."""


class StepSizeFormula:
    """A step size that can be computed for many pull counts at once."""

    def __call__(self, n: ArrayLike) -> Any:
        """Return the step size at pull count ``n``, a number or an array."""
        if np.ndim(n) == 0:
            return float(self._compute(np.array(_validation.validate_number("n", n, 1))))
        return self._compute(_validation.validate_array("n", n, 1))

    def _compute(self, n: FloatArray) -> FloatArray:
        raise NotImplementedError


@dataclass(frozen=True)
class SampleAverage(StepSizeFormula):
    r"""The step :math:`\alpha_n = 1/n`, which gives every reward the same weight."""

    def _compute(self, n: FloatArray) -> FloatArray:
        return 1 / n


@dataclass(frozen=True)
class ConstantStep(StepSizeFormula):
    r"""The step :math:`\alpha_n = \alpha`, in (0, 1], which favours recent rewards."""

    alpha: float

    def __post_init__(self) -> None:
        validate_field(self, "alpha", 0, 1, strict=True)

    def _compute(self, n: FloatArray) -> FloatArray:
        return np.full(n.shape, self.alpha)


@dataclass(frozen=True)
class UnbiasedStep(StepSizeFormula):
    r"""The step :math:`\alpha_n = \alpha / (1 - (1-\alpha)^n)`, with :math:`\alpha` in (0, 1].

    It favours recent rewards like a constant step, but gives the initial estimate no weight.
    """

    alpha: float

    def __post_init__(self) -> None:
        validate_field(self, "alpha", 0, 1, strict=True)

    def _compute(self, n: FloatArray) -> FloatArray:
        # expm1 and log1p keep 1 - (1 - alpha)**n accurate for a tiny alpha.
        decay = math.log1p(-self.alpha) if self.alpha < 1 else -math.inf
        return np.where(n == 1, 1.0, -self.alpha / np.expm1(n * decay))


@dataclass(frozen=True)
class PowerStep(StepSizeFormula):
    r"""The step :math:`\alpha_n = \min(1, \text{scale} / n^{\text{power}})`.

    ``scale`` is positive and ``power`` is not negative.
    """

    scale: float
    power: float

    def __post_init__(self) -> None:
        validate_field(self, "scale", 0, strict=True)
        validate_field(self, "power", 0)

    def _compute(self, n: FloatArray) -> FloatArray:
        return np.minimum(1.0, self.scale * n**-self.power)


def is_formula(step_size: object) -> TypeGuard[StepSizeFormula]:
    """Return whether ``step_size`` can be computed for many pull counts at once."""
    return type(step_size).__call__ is StepSizeFormula.__call__


def validate_step_size(step_size: StepSize) -> StepSize:
    """Return ``step_size``, or raise TypeError if it is a class or is not callable."""
    if isinstance(step_size, type) or not callable(step_size):
        allowed = "a rule such as SampleAverage() or ConstantStep(0.1), or a function of n"
        raise TypeError(format_argument_error("step_size", allowed, step_size))
    return step_size


def tabulate_step_sizes(step_size: StepSize, first: int, last: int) -> FloatArray:
    """Return ``step_size(first)`` to ``step_size(last)``, each validated to lie in [0, 1]."""
    if is_formula(step_size):
        return step_size._compute(np.arange(first, last + 1, dtype=np.float64))
    return _validation.evaluate_schedule("step_size", validate_step_size(step_size), first, last)


class StepSizeTable:
    """A cache of ``step_size(n)``, for an agent that looks up its pull counts once on each step.

    By step t, a custom function has been called for no n above t, so it may end with the run.
    """

    def __init__(self, step_size: StepSize) -> None:
        self._step_size, self._values, self._max_n, self._step = step_size, np.empty(64), 0, 0
        self._extend()

    def look_up(self, n: IntArray) -> FloatArray:
        """Return the step size for each pull count in ``n``."""
        self._step += 1
        if self._step > self._max_n:
            self._extend()
        return self._values.take(n)

    def _extend(self) -> None:
        first = self._max_n + 1
        if first == len(self._values):
            self._values = np.resize(self._values, 2 * first)
        self._max_n = last = len(self._values) - 1 if is_formula(self._step_size) else first
        self._values[first : last + 1] = tabulate_step_sizes(self._step_size, first, last)
