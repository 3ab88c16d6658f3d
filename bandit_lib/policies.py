"""Policies: from estimates to the probability of choosing each arm.

Arms lie along the last axis, so one run's estimates and a table of many runs both work.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _validation
from ._validation import FloatArray, IntArray, format_argument_error, validate_field

POLICY_CONTRACT = "A policy takes (estimates, counts, step) and returns a probability for each arm."


def is_maximum(scores: FloatArray) -> NDArray[np.bool_]:
    """Return True for the highest score and all that tie with it. Sampling breaks the tie."""
    return np.asarray(scores == scores.max(axis=-1, keepdims=True))


def normalise_weights(weights: NDArray[Any]) -> FloatArray:
    """Return probabilities in proportion to ``weights``."""
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def subtract_maximum(scores: FloatArray) -> FloatArray:
    """Shift the highest score to 0. That changes no softmax, and keeps exp from overflowing."""
    return np.asarray(scores - scores.max(axis=-1, keepdims=True))


def softmax(scores: FloatArray) -> FloatArray:
    """Return probabilities in proportion to ``exp(scores)``."""
    return normalise_weights(np.exp(subtract_maximum(scores)))


class Policy:
    """A built-in policy. A simulation samples from the result of :meth:`compute_weights`."""

    def compute_weights(self, estimates: FloatArray, counts: Any, step: int) -> NDArray[Any]:
        """Return numbers in proportion to the arms' probabilities, without validation."""
        raise NotImplementedError

    def probabilities(
        self, estimates: ArrayLike, counts: ArrayLike | None = None, step: int = 1
    ) -> FloatArray:
        """Return each arm's probability, from its estimate and pull count at step t = 1, 2, ..."""
        values = _validation.validate_array("estimates", estimates)
        if not values.shape[-1]:
            allowed = "a list of at least one arm"
            raise ValueError(format_argument_error("estimates", allowed, estimates))
        if isinstance(self, UCB):
            if (pulls := _validation.validate_array("counts", counts, 0)).shape != values.shape:
                allowed = f"shaped like the estimates, {values.shape}"
                raise ValueError(format_argument_error("counts", allowed, counts))
            counts = pulls
        step = _validation.validate_integer("step", step, 1)
        return normalise_weights(self.compute_weights(values, counts, step))


@dataclass(frozen=True)
class Greedy(Policy):
    r"""Choose :math:`\arg\max_a Q_t(a)`, and break ties uniformly at random.

    >>> Greedy().probabilities([2, 1, 2])
    array([0.5, 0. , 0.5])
    """

    def compute_weights(self, estimates: FloatArray, counts: Any, step: int) -> NDArray[Any]:
        return is_maximum(estimates)


@dataclass(frozen=True)
class EpsilonGreedy(Policy):
    """With probability ``epsilon`` choose uniformly among all arms, and otherwise greedily.

    ``epsilon`` is a number in [0, 1], or a function from the step t = 1, 2, ... to one.

    >>> EpsilonGreedy(0.1).probabilities([0, 3, 1, 2])
    array([0.025, 0.925, 0.025, 0.025])
    """

    epsilon: float | Callable[[int], float]

    def __post_init__(self) -> None:
        if not callable(self.epsilon):
            validate_field(self, "epsilon", 0, 1)

    def compute_weights(self, estimates: FloatArray, counts: Any, step: int) -> FloatArray:
        epsilon, arms = self.epsilon, estimates.shape[-1]
        if callable(epsilon):
            epsilon = _validation.evaluate_schedule("epsilon", epsilon, step, step).item()
        return np.asarray((1 - epsilon) * normalise_weights(is_maximum(estimates)) + epsilon / arms)


@dataclass(frozen=True)
class UCB(Policy):
    r"""Try each arm once, then choose the largest :math:`Q_t(a) + c\sqrt{\ln t / N_t(a)}`.

    >>> UCB(2).probabilities([0, 0], counts=[1, 9], step=11)
    array([1., 0.])
    """

    c: float

    def __post_init__(self) -> None:
        validate_field(self, "c", 0)

    def bounds(self, estimates: FloatArray, counts: FloatArray | IntArray, step: int) -> FloatArray:
        """Return each arm's upper confidence bound, which is infinite for an untried arm."""
        if counts.min() > 0:
            return estimates + self.c * np.sqrt(math.log(step) / counts)
        bounds = self.bounds(estimates, np.where(counts > 0, counts, 1), step)
        return np.where(counts > 0, bounds, np.inf)

    def compute_weights(self, estimates: FloatArray, counts: Any, step: int) -> NDArray[Any]:
        return is_maximum(self.bounds(estimates, counts, step))


@dataclass(frozen=True)
class Softmax(Policy):
    r"""Choose arm :math:`a` with probability in proportion to :math:`e^{Q_t(a)/T}`.

    A low ``temperature`` :math:`T > 0` is nearly greedy, and a high one nearly uniform.
    """

    temperature: float

    def __post_init__(self) -> None:
        validate_field(self, "temperature", 1e-100)

    def compute_weights(self, estimates: FloatArray, counts: Any, step: int) -> FloatArray:
        return np.exp(subtract_maximum(estimates) / self.temperature)


class _SupportsProbabilities(Protocol):
    def probabilities(self, estimates: Any, counts: Any, step: int, /) -> ArrayLike: ...


PolicyLike = _SupportsProbabilities | Callable[[FloatArray, IntArray, int], ArrayLike]


def get_probability_function(policy: object) -> Any:
    """Return the policy's ``probabilities`` method, or the policy itself if it has none."""
    return getattr(policy, "probabilities", policy)


def validate_policy(policy: object) -> None:
    """Raise TypeError unless ``policy`` has the signature of a policy."""
    function = get_probability_function(policy)
    if isinstance(policy, type) or not _validation.accepts_arguments(function, 3):
        allowed = "a rule such as Greedy() or EpsilonGreedy(0.1), or a function of your own"
        raise TypeError(format_argument_error("policy", allowed, policy, POLICY_CONTRACT))
