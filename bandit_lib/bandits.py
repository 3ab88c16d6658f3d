"""Bandits: the arms' true values, and the distribution of a reward."""

import reprlib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from . import _validation
from ._validation import FloatArray, IntArray, format_argument_error, set_frozen_fields

MeansFunction = Callable[[int], ArrayLike]
"""A function from the step t = 1, 2, ... to every arm's true value."""


class Bandit:
    """A built-in bandit: an immutable description, whose methods work on many runs at once.

    The noise is sampled apart from the arm, so that agents can be compared on the same noise.
    """

    means: tuple[float, ...] | MeansFunction | None
    drift_sd: float = 0.0
    _value_range = (-_validation.MAX_MAGNITUDE, _validation.MAX_MAGNITUDE)

    @cached_property
    def arms(self) -> int:
        """The number of arms. If ``means`` is a function, it is called once to find this."""
        return len(self._validate_means("means(1)", self.means(1)))  # type: ignore[misc, operator]

    def sample_initial_values(self, runs: int, rng: Generator) -> FloatArray:
        """Return the true values at step 1, shaped (runs, arms), or (arms,) if runs share them."""
        return self._evaluate_means(1) if callable(self.means) else np.array(self.means)

    def sample_next_values(self, values: FloatArray, step: int, rng: Generator) -> FloatArray:
        """Return the true values at ``step``, from the ``values`` of the previous step."""
        return self._evaluate_means(step) if callable(self.means) else values

    def sample_noise(self, shape: tuple[int, int], rng: Generator) -> FloatArray:
        """Return the random inputs of :meth:`compute_rewards`, shaped (steps, runs)."""
        return rng.random(shape)

    def compute_rewards(self, arms: IntArray, values: FloatArray, noise: FloatArray) -> FloatArray:
        """Return each run's reward, from its arm, that arm's true value and its noise."""
        raise NotImplementedError

    def _validate_means(self, name: str, means: object) -> FloatArray:
        values = _validation.validate_vector(name, means, *self._value_range)
        _validation.validate_size("the number of means", len(values), _validation.MAX_ARMS)
        return values

    def _set_means(self, means: ArrayLike | MeansFunction) -> None:
        if callable(means):
            set_frozen_fields(self, means=means)
        else:
            values = self._validate_means("means", means)
            set_frozen_fields(self, means=tuple(values.tolist()), arms=len(values))

    def _evaluate_means(self, step: int) -> FloatArray:
        assert callable(self.means)
        name, means = f"at step {step}, means", self.means(step)
        if len(values := self._validate_means(name, means)) != self.arms:
            raise ValueError(format_argument_error(name, f"{self.arms} numbers", means))
        return values.copy()


@dataclass(frozen=True, init=False, repr=False)
class GaussianBandit(Bandit):
    """Arms whose reward is their true value plus normal noise. The default is the 10-armed testbed.

    Args:
        arms: The number of arms: by default the number of ``means``, or else 10.
        means: The true values, or a function from the step t = 1, 2, ... to them. Without them,
            each run draws its own from a normal prior.
        prior_mean: The mean of that prior.
        prior_sd: Its standard deviation.
        noise_sd: The standard deviation of a reward about its arm's true value.
        drift_sd: After each step, every true value takes a normal step with this standard
            deviation.

    Raises:
        ValueError: If ``means`` comes with a prior or a different ``arms``, or is a function and
            ``drift_sd`` is not 0.
    """

    arms: int
    means: tuple[float, ...] | MeansFunction | None
    prior_mean: float
    prior_sd: float
    noise_sd: float
    drift_sd: float

    def __init__(
        self,
        arms: int | None = None,
        *,
        means: ArrayLike | MeansFunction | None = None,
        prior_mean: float = 0,
        prior_sd: float = 1,
        noise_sd: float = 1,
        drift_sd: float = 0,
    ) -> None:
        set_frozen_fields(self, means=None, prior_mean=prior_mean, prior_sd=prior_sd)
        set_frozen_fields(self, noise_sd=noise_sd, drift_sd=drift_sd)
        _validation.validate_field(self, "prior_mean")
        for name in ("prior_sd", "noise_sd", "drift_sd"):
            _validation.validate_field(self, name, 0)
        if arms is not None:
            arms = _validation.validate_integer("arms", arms, 1, _validation.MAX_ARMS)
        if arms or means is None:
            set_frozen_fields(self, arms=arms or 10)
        if means is None:
            return
        self._set_means(means)
        if callable(means) and drift_sd:
            allowed = "0 if means is a function"
            raise ValueError(format_argument_error("drift_sd", allowed, drift_sd))
        if arms and arms != self.arms:
            allowed = f"the number of means, {self.arms}"
            raise ValueError(format_argument_error("arms", allowed, arms))
        if (prior := (prior_mean, prior_sd)) != (0, 1):
            allowed = "left out when means fixes the values"
            raise ValueError(format_argument_error("prior_mean and prior_sd", allowed, prior))

    def __repr__(self) -> str:
        defaults = vars(GaussianBandit()) | {"arms": None}
        fields = sorted(vars(self).items(), key=lambda item: item[0] != "arms")
        arguments = [f"{k}={reprlib.repr(v)}" for k, v in fields if v != defaults.get(k)]
        return f"GaussianBandit({', '.join(arguments)})"

    def sample_initial_values(self, runs: int, rng: Generator) -> FloatArray:
        if self.means is None:
            return rng.normal(self.prior_mean, self.prior_sd, (runs, self.arms))
        values = super().sample_initial_values(runs, rng)
        return np.tile(values, (runs, 1)) if self.drift_sd else values

    def sample_next_values(self, values: FloatArray, step: int, rng: Generator) -> FloatArray:
        if not self.drift_sd:
            return super().sample_next_values(values, step, rng)
        drift = rng.standard_normal(out=np.empty_like(values))
        drift *= self.drift_sd
        return np.add(values, drift, out=drift)

    def sample_noise(self, shape: tuple[int, int], rng: Generator) -> FloatArray:
        noise = rng.standard_normal(shape)
        noise *= self.noise_sd
        return noise

    def compute_rewards(self, arms: IntArray, values: FloatArray, noise: FloatArray) -> FloatArray:
        return values + noise


@dataclass(frozen=True, init=False)
class BernoulliBandit(Bandit):
    """Arms whose reward is 1 with the probabilities ``means``, and otherwise 0.

    ``means`` may be a function from the step t = 1, 2, ... to the probabilities.
    """

    means: tuple[float, ...] | MeansFunction
    _value_range = (0, 1)

    def __init__(self, means: ArrayLike | MeansFunction) -> None:
        self._set_means(means)

    def compute_rewards(self, arms: IntArray, values: FloatArray, noise: FloatArray) -> FloatArray:
        return (noise < values).astype(np.float64)


@dataclass(frozen=True, init=False, eq=False)
class EmpiricalBandit(Bandit):
    """Arms whose rewards are drawn, with replacement, from those observed for each option.

    ``observed`` maps each option's label to its rewards. The arms keep that order, and an
    arm's true value is the mean of its rewards. Means that differ only by rounding count as equal.

    >>> EmpiricalBandit({"early": [3, 5], "late": [1, 2, 6]})
    EmpiricalBandit(labels=('early', 'late'), means=(4.0, 3.0))
    """

    labels: tuple[Hashable, ...]
    means: tuple[float, ...]
    _rewards: FloatArray = field(repr=False)
    _sizes: IntArray = field(repr=False)
    _offsets: IntArray = field(repr=False)

    def __init__(self, observed: Mapping[Any, ArrayLike]) -> None:
        labels, rewards, sizes = _validation.validate_groups("observed", observed)
        offsets = sizes.cumsum() - sizes
        low, high = np.minimum.reduceat(rewards, offsets), np.maximum.reduceat(rewards, offsets)
        means = (np.add.reduceat(rewards, offsets) / sizes).clip(low, high)
        self._set_means(_merge_close_means(means, errors=8 * np.spacing(np.maximum(-low, high))))
        set_frozen_fields(self, labels=labels, _rewards=rewards, _sizes=sizes, _offsets=offsets)

    def compute_rewards(self, arms: IntArray, values: FloatArray, noise: FloatArray) -> FloatArray:
        indices: IntArray = self._offsets[arms] + (noise * self._sizes[arms]).astype(np.intp)
        return self._rewards[indices]


def _merge_close_means(means: FloatArray, errors: FloatArray) -> FloatArray:
    """Make ``means`` equal that differ by at most their rounding ``errors``: 1.1 + 2.2 and 3.3."""
    order = means.argsort()
    means, errors = means[order], errors[order]
    group = np.r_[0, np.cumsum(np.diff(means) > np.maximum(errors[1:], errors[:-1]))]
    most_precise = means[np.lexsort((errors, group))[group.searchsorted(group)]]
    merged: FloatArray = np.where(np.abs(means - most_precise) <= errors, most_precise, means)
    return merged[order.argsort()]
