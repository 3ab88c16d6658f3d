"""The action-value agent: a policy to choose with, and a step size to learn with."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _validation
from .._validation import FloatArray, IntArray, format_argument_error, set_frozen_fields
from ..estimation import UpdateRule
from ..policies import Policy, PolicyLike, validate_policy
from ..step_sizes import SampleAverage, StepSize, validate_step_size
from .protocols import vectorised
from .sampling import sample_categorical
from .tables import create_table


@vectorised
@dataclass(frozen=True)
class Agent:
    r"""Choose by ``policy``, then update the pulled arm: :math:`Q \gets Q + \alpha_n (R - Q)`.

    Args:
        policy: A built-in policy, or your own: a function ``(estimates, counts, step)`` that
            returns a probability for each arm, or an object with such a ``probabilities``
            method. Each run gets its own copy. See :func:`vectorised` to make it fast.
        step_size: A built-in step size, or any function from the arm's pull count
            n = 1, 2, ... to a number in [0, 1].
        initial: Every arm's estimate before its first pull, between -1e12 and 1e12.
    """

    policy: PolicyLike
    step_size: StepSize = SampleAverage()
    initial: float = 0.0

    def __post_init__(self) -> None:
        validate_policy(self.policy)
        validate_step_size(self.step_size)
        set_frozen_fields(self, initial=_validation.validate_initial_estimate(self.initial))

    def __call__(self, runs: int, arms: int, rng: np.random.Generator) -> ActionValueState:
        return ActionValueState(self, runs, arms, rng)


class ActionValueState:
    """An estimate Q and a count N for each arm of each run."""

    def __init__(self, agent: Agent, runs: int, arms: int, rng: np.random.Generator) -> None:
        self.estimates = create_table(runs, arms, agent.initial)
        self.counts = create_table(runs, arms, 0)
        self.rows, self.rng, self.step = np.arange(runs), rng, 1
        self.update_rule = UpdateRule(agent.step_size)
        policy: Any = agent.policy
        if getattr(type(policy), "probabilities", None) is not Policy.probabilities:
            allowed = "built in, unless the Agent itself is passed to the simulation"
            raise TypeError(format_argument_error("policy", allowed, policy))
        self.policy: Policy = policy

    def choose(self) -> IntArray:
        weights = self.policy.compute_weights(self.estimates, self.counts, self.step)
        return sample_categorical(weights, self.rng)

    def update(self, arms: IntArray, rewards: FloatArray) -> None:
        pulled = self.rows, arms
        self.counts[pulled] = n = self.counts[pulled] + 1
        self.estimates[pulled] = self.update_rule(self.estimates[pulled], rewards, n)
        self.step += 1
