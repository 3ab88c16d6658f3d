"""The gradient bandit, which learns preferences in place of values."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .._validation import FloatArray, IntArray, format_argument_error, validate_field
from ..estimation import update_estimate
from ..policies import softmax
from .protocols import vectorised
from .sampling import sample_categorical
from .tables import create_table


@vectorised
@dataclass(frozen=True)
class GradientAgent:
    r"""Choose by the softmax :math:`\pi_t` of preferences that start at 0, and climb the gradient.

    .. math::

       &H_{t+1}(a) = H_t(a) \\
       &+ \alpha (R_t - v_t)(\mathbb{1}[a = A_t] - \pi_t(a))

    A result's ``estimates`` hold the preferences :math:`H`.

    Args:
        alpha: The step size, any positive number.
        baseline: If true, :math:`v_t` is the mean of the rewards so far, :math:`R_t` included.
            If false, it is 0.
    """

    alpha: float
    baseline: bool = True

    def __post_init__(self) -> None:
        validate_field(self, "alpha", 0, strict=True)
        if self.baseline not in (True, False):
            raise TypeError(format_argument_error("baseline", "True or False", self.baseline))

    def __call__(self, runs: int, arms: int, rng: Generator) -> GradientState:
        return GradientState(self, runs, arms, rng)


class GradientState:
    """A preference H for each arm of each run, their softmax, and a baseline."""

    def __init__(self, agent: GradientAgent, runs: int, arms: int, rng: Generator) -> None:
        self.estimates = create_table(runs, arms, 0.0)
        self.counts = create_table(runs, arms, 0)
        self.probabilities = softmax(self.estimates)
        self.baseline = np.zeros(runs)
        self.agent, self.rows, self.rng, self.step = agent, np.arange(runs), rng, 1

    def choose(self) -> IntArray:
        return sample_categorical(self.probabilities, self.rng)

    def update(self, arms: IntArray, rewards: FloatArray) -> None:
        if self.agent.baseline:
            self.baseline = update_estimate(self.baseline, rewards, 1 / self.step)
        increment = self.agent.alpha * (rewards - self.baseline)
        self.estimates -= increment[:, None] * self.probabilities
        self.estimates[self.rows, arms] += increment
        self.counts[self.rows, arms] += 1
        self.probabilities = softmax(self.estimates)
        self.step += 1
