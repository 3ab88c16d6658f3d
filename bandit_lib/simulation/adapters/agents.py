"""User agents: how they are created, and what their choices must be."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..._validation import FloatArray, IntArray, accepts_arguments, format_argument_error
from ...agents.action_value import Agent
from ...agents.gradient import GradientAgent
from ...agents.thompson import ThompsonAgent
from ...policies import Policy
from .introspection import is_built_in, is_library_code, is_vectorised, reject_ignored_methods
from .isolation import Isolation
from .policies import validate_policy_subclass

BUILT_IN_AGENTS = (Agent, GradientAgent, ThompsonAgent)
_INTEGER_TYPES = {int, np.int32, np.int64, np.intp}
_CONTRACT = (
    "Pass the class itself. It takes (arms, rng), or (runs, arms, rng) if it is marked "
    "@bl.vectorised, and functools.partial can fill in its other arguments."
)


def validate_agent(agent: Any) -> Any:
    """Return ``agent``, or raise TypeError unless it is a built-in agent or can create one."""
    inner = agent.func if type(agent) is partial and not (agent.args or agent.keywords) else None
    if isinstance(inner, Agent) and not is_built_in(inner.policy, Policy):
        agent = inner  # only the policy of an unwrapped Agent gets its adapter
    agent_class = agent if isinstance(agent, type) else type(agent)
    if issubclass(agent_class, BUILT_IN_AGENTS):
        advice = f"Write a class with choose and update, and no base class. {_CONTRACT}"
        reject_ignored_methods(agent_class, {"choose", "update"}, advice)
    if isinstance(agent, Agent):
        validate_policy_subclass(agent.policy)
    is_built_in_class = isinstance(agent, type) and is_library_code(agent)
    if is_built_in_class or not accepts_arguments(agent, 3 if is_vectorised(agent) else 2):
        allowed = "an agent such as Agent(EpsilonGreedy(0.1)), or a class of your own"
        raise TypeError(format_argument_error("agent", allowed, agent, _CONTRACT))
    return agent


class AgentAdapter:
    """A user's agent in many runs, behind the vectorised interface, with its choices validated."""

    def __init__(
        self,
        factory: Callable[..., Any],
        runs: int,
        arms: int,
        rng: np.random.Generator,
        isolation: Isolation,
    ) -> None:
        self.is_vectorised, self._shape = is_vectorised(factory), (runs, arms)
        self._agents = isolation.create_instances("agent", factory, runs, rng, arms)
        self._counts, self._step = np.zeros(runs * arms, np.intp), 1
        self._uncounted_choices: list[IntArray] = []

    @property
    def estimates(self) -> FloatArray:
        """The instances' ``estimates``, or NaN if it has no such number for each arm."""
        try:
            table = np.array([agent.estimates for agent in self._agents], np.float64)
            return table.reshape(self._shape)
        except AttributeError, TypeError, ValueError:
            return np.full(self._shape, np.nan)

    @property
    def counts(self) -> IntArray:
        self._count_choices()
        return self._counts.reshape(self._shape)

    def choose(self) -> IntArray:
        choices = self._collect_choices()
        if self.is_vectorised:
            return self._validate_choices(choices[0])
        return np.array(choices, np.intp)

    def update(self, arms: IntArray, rewards: FloatArray) -> None:
        try:
            if self.is_vectorised:
                self._agents[0].update(arms.copy(), rewards)
            else:
                outcomes = zip(self._agents, arms.tolist(), rewards.tolist(), strict=True)
                for agent, arm, reward in outcomes:
                    agent.update(arm, reward)
        except Exception as error:
            error.add_note(f"Raised by the agent's update at step {self._step}.")
            raise
        self._step += 1
        self._uncounted_choices.append(arms)
        if len(self._uncounted_choices) * len(arms) >= 1024:
            self._count_choices()

    def run_block(self, rewards: FloatArray) -> IntArray:
        """Run several steps, from every arm's reward (steps, runs, arms), and return the arms."""
        choices, indexed_agents = [], list(enumerate(self._agents))
        for table in rewards.tolist():
            arms = self._collect_choices()
            try:
                for run, agent in indexed_agents:
                    agent.update(arms[run], table[run][arms[run]])
            except Exception as error:
                error.add_note(f"Raised by the agent's update at step {self._step}.")
                raise
            self._step += 1
            choices += arms
        block = np.array(choices, np.intp).reshape(rewards.shape[:2])
        self._uncounted_choices.append(block)
        self._count_choices()
        return block

    def _collect_choices(self) -> list[Any]:
        """Return each instance's choice, as a valid ``int`` unless the agent is vectorised."""
        try:
            choices = [agent.choose() for agent in self._agents]
        except Exception as error:
            error.add_note(f"Raised by the agent's choose at step {self._step}.")
            raise
        if self.is_vectorised:
            return choices
        arm_count = self._shape[1]  # with few runs, this test is faster than numpy's
        arms = [int(arm) for arm in choices if type(arm) in _INTEGER_TYPES and 0 <= arm < arm_count]
        return arms if len(arms) == len(choices) else list(self._validate_choices(choices).tolist())

    def _count_choices(self) -> None:
        if self._uncounted_choices:
            row_starts = np.arange(0, self._counts.size, self._shape[1])
            np.add.at(self._counts, (row_starts + self._uncounted_choices).ravel(), 1)
            self._uncounted_choices = []

    def _validate_choices(self, choices: Any) -> IntArray:
        runs, arms = self._shape
        try:
            array = np.asarray(choices)
        except ValueError:  # a list among numbers
            array = np.asarray(choices, object)
        if array.shape == (runs,) and array.dtype.kind in "iu":
            # As unsigned, a negative number is huge, so one comparison tests both bounds.
            if not np.count_nonzero(array.astype(np.uint64) >= arms):
                return array.astype(np.intp)
        elif self.is_vectorised and array.shape != (runs,):
            name = f"what the agent's choose returns at step {self._step}"
            allowed = f"an arm for each run, shaped ({runs},)"
            message = format_argument_error(name, allowed, choices)
            raise ValueError(f"{message}, shaped {array.shape}")
        for arm in choices:
            if isinstance(arm, bool) or not (isinstance(arm, int | np.integer) and 0 <= arm < arms):
                name = f"the arm that the agent chooses at step {self._step}"
                allowed = f"an integer from 0 to {arms - 1}"
                raise ValueError(format_argument_error(name, allowed, arm))
        return array.astype(np.intp)
