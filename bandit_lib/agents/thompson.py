"""Thompson sampling: sample each arm's value from its posterior, and choose the largest."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from .. import _validation
from .._validation import FloatArray, IntArray, format_argument_error, set_frozen_fields
from ..estimation import update_estimate
from .protocols import VectorAgent, vectorised
from .sampling import argmax_with_random_tie_breaking
from .tables import create_table

_DEFAULTS = {
    "gaussian": {"prior_mean": 0.0, "prior_sd": 1.0, "noise_sd": 1.0},
    "bernoulli": {"prior_successes": 1.0, "prior_failures": 1.0},
}
_OMITTED: Any = None
MAX_DEFAULT_REWARD = 10  # the default model gives a first reward the standard deviation √2


@vectorised
@dataclass(frozen=True, repr=False)
class ThompsonAgent:
    """Pull the arm whose draw from its posterior is largest.

    The Gaussian model's three settings are in the units of the rewards, and the defaults suit the
    testbed. On yields near 35 they would rule out that an untried arm is as good as the first
    one pulled, and the agent would never explore. So if none of the three is given, a first
    reward outside [-10, 10] raises ValueError. Settings that you give are used as they are.

    A result's ``estimates`` hold the posterior means.

    Args:
        model: ``"gaussian"`` for a normal prior and normal rewards, or ``"bernoulli"`` for a
            Beta prior and rewards of 0 or 1.
        prior_mean: Gaussian model: the mean of each arm's prior, by default 0.
        prior_sd: Gaussian model: its standard deviation, by default 1.
        noise_sd: Gaussian model: the assumed standard deviation of a reward, by default 1.
        prior_successes: Bernoulli model: the first parameter of the Beta prior, by default 1.
        prior_failures: Bernoulli model: the second, by default 1.
    """

    model: str = "gaussian"
    _: KW_ONLY
    prior_mean: float = _OMITTED
    prior_sd: float = _OMITTED
    noise_sd: float = _OMITTED
    prior_successes: float = _OMITTED
    prior_failures: float = _OMITTED
    _uses_defaults: bool = field(init=False, compare=False)

    def __post_init__(self) -> None:
        _validation.validate_choice("model", self.model, _DEFAULTS)
        uses_defaults = all(getattr(self, name) is _OMITTED for name in _DEFAULTS[self.model])
        set_frozen_fields(self, _uses_defaults=uses_defaults)
        for model, defaults in _DEFAULTS.items():
            for name, default in defaults.items():
                if getattr(self, name) is _OMITTED:
                    set_frozen_fields(self, **{name: default})
                bounds = () if name == "prior_mean" else (1e-50, 1e50)
                _validation.validate_field(self, name, *bounds)
                if model != self.model and (value := getattr(self, name)) != default:
                    allowed = f"left out of the {self.model} model"
                    raise ValueError(format_argument_error(name, allowed, value))

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={getattr(self, name)}" for name in _DEFAULTS[self.model])
        return f"ThompsonAgent({self.model!r}, {settings})"

    def __call__(self, runs: int, arms: int, rng: Generator) -> VectorAgent:
        posterior_class = NormalPosterior if self.model == "gaussian" else BetaPosterior
        return posterior_class(self, runs, arms, rng)


def _validate_first_rewards(rewards: FloatArray) -> None:
    if abs(extreme := rewards[np.abs(rewards).argmax()]) > MAX_DEFAULT_REWARD:
        name = "with ThompsonAgent's default prior (mean 0, standard deviation 1), the first reward"
        allowed = f"in [-{MAX_DEFAULT_REWARD}, {MAX_DEFAULT_REWARD}]"
        advice = "Set prior_mean, prior_sd and noise_sd in the units of your rewards."
        raise ValueError(format_argument_error(name, allowed, extreme, advice))


class NormalPosterior:
    """A normal posterior for each arm of each run. The prior weighs as ``prior_pulls`` pulls."""

    def __init__(self, agent: ThompsonAgent, runs: int, arms: int, rng: Generator) -> None:
        self.estimates = create_table(runs, arms, agent.prior_mean)
        self.sd = create_table(runs, arms, agent.prior_sd)
        self.counts = create_table(runs, arms, 0)
        self.prior_pulls = (agent.noise_sd / agent.prior_sd) ** 2
        self.noise_sd, self.rows, self.rng = agent.noise_sd, np.arange(runs), rng
        self.validates_next_reward = agent._uses_defaults

    def choose(self) -> IntArray:
        samples = self.estimates + self.sd * self.rng.standard_normal(out=np.empty_like(self.sd))
        return argmax_with_random_tie_breaking(samples, self.rng)

    def update(self, arms: IntArray, rewards: FloatArray) -> None:
        if self.validates_next_reward:
            _validate_first_rewards(rewards)
            self.validates_next_reward = False
        pulled = self.rows, arms
        self.counts[pulled] = n = self.counts[pulled] + 1
        pulls = self.prior_pulls + n
        self.estimates[pulled] = update_estimate(self.estimates[pulled], rewards, 1 / pulls)
        self.sd[pulled] = self.noise_sd / np.sqrt(pulls)


class BetaPosterior:
    """A Beta posterior for each arm of each run."""

    def __init__(self, agent: ThompsonAgent, runs: int, arms: int, rng: Generator) -> None:
        self.successes = create_table(runs, arms, agent.prior_successes)
        self.failures = create_table(runs, arms, agent.prior_failures)
        self.counts = create_table(runs, arms, 0)
        self.rows, self.rng = np.arange(runs), rng

    @property
    def estimates(self) -> FloatArray:
        return np.asarray(self.successes / (self.successes + self.failures))

    def choose(self) -> IntArray:
        samples = self.rng.beta(self.successes.T, self.failures.T).T
        return argmax_with_random_tie_breaking(samples, self.rng)

    def update(self, arms: IntArray, rewards: FloatArray) -> None:
        if (invalid := rewards[(rewards != 0) & (rewards != 1)]).size:
            name = f"for ThompsonAgent('bernoulli'), the reward at step {self.counts[0].sum() + 1}"
            advice = "For rewards like those of a GaussianBandit, use ThompsonAgent('gaussian')."
            raise ValueError(format_argument_error(name, "0 or 1", invalid[0], advice))
        pulled = self.rows, arms
        self.successes[pulled] += rewards
        self.failures[pulled] += 1 - rewards
        self.counts[pulled] += 1
