"""From the description of a bandit or an agent, or a user's class, to its state in many runs."""

from collections.abc import Callable
from copy import copy
from typing import Any

from .._validation import set_frozen_fields
from ..agents.action_value import Agent
from ..agents.protocols import AgentFactory, VectorAgent
from ..agents.thompson import ThompsonAgent
from ..bandits import Bandit
from ..estimation import UpdateRule
from ..policies import EpsilonGreedy, Greedy, Policy
from ..step_sizes import StepSizeFormula
from .adapters.agents import BUILT_IN_AGENTS, AgentAdapter
from .adapters.bandits import BanditAdapter
from .adapters.copying import copy_user_code
from .adapters.introspection import is_built_in
from .adapters.isolation import Isolation, isolate_user_code
from .adapters.policies import PolicyAdapter
from .environment import VectorEnvironment, create_generator
from .fast.epsilon_greedy import FastEpsilonGreedy
from .fast.layout import Layout

BanditLike = Bandit | Callable[..., Any]
Environment = VectorEnvironment | BanditAdapter


def needs_isolation(bandit: BanditLike, agent: AgentFactory) -> bool:
    """Return whether the bandit, the agent or its policy is user code."""
    return not (
        is_built_in(bandit, Bandit)
        and is_built_in(agent, BUILT_IN_AGENTS)
        and (not isinstance(agent, Agent) or is_built_in(agent.policy, Policy))
    )


def count_arms(bandit: BanditLike, seed: int) -> int:
    """Return the number of arms of ``bandit``, leaving any user code in it unchanged."""
    if isinstance(bandit, Bandit) and not callable(bandit.means):
        return bandit.arms
    with isolate_user_code(bandit, seed=seed) as isolation:
        if isinstance(bandit, Bandit):
            arms = copy_user_code("bandit", bandit).arms
        else:
            arms = BanditAdapter(bandit, 1, create_generator(seed, "values"), isolation).arms
        isolation.state.restore()
    return arms


def replace_schedules(agent: AgentFactory, convert: Callable[[str, Any], Any]) -> AgentFactory:
    """Return the agent with ``convert(name, function)`` for a user's step size and epsilon."""
    if not isinstance(agent, Agent):
        return agent
    if not is_built_in(agent.step_size, StepSizeFormula):
        agent = _replace_fields(agent, step_size=convert("step_size", agent.step_size))
    policy: Any = agent.policy
    if is_built_in(policy, EpsilonGreedy) and callable(policy.epsilon):
        policy = _replace_fields(policy, epsilon=convert("epsilon", policy.epsilon))
        agent = _replace_fields(agent, policy=policy)
    return agent


def create_environment(
    bandit: BanditLike, layout: Layout, seed: int, isolation: Isolation | None
) -> Environment:
    """Return the bandit before its first pull. A user's class needs an ``isolation``."""
    if isinstance(bandit, Bandit):
        return VectorEnvironment(bandit, layout, seed)
    assert isolation
    return BanditAdapter(bandit, layout.shape[0], create_generator(seed, "values"), isolation)


def create_agent(
    agent: AgentFactory, layout: Layout, steps: int | None, seed: int, isolation: Isolation | None
) -> VectorAgent:
    """Return the agent's initial state. ``steps`` is None if there is no last step."""
    runs, arms = layout.shape
    # Agents that choose by one uniform number get the same ones: common random numbers.
    rng = create_generator(seed, "agent" if isinstance(agent, ThompsonAgent) else "choices")
    if isinstance(agent, Agent) and not is_built_in(agent.policy, Policy):
        assert isolation
        agent = _replace_fields(agent, policy=PolicyAdapter(agent.policy, runs, isolation))
    if not is_built_in(agent, BUILT_IN_AGENTS):
        assert isolation
        return AgentAdapter(agent, runs, arms, rng, isolation)
    if isinstance(agent, Agent) and is_built_in(agent.policy, Greedy | EpsilonGreedy):
        epsilon = agent.policy.epsilon if isinstance(agent.policy, EpsilonGreedy) else 0.0
        update, tie_rng = UpdateRule(agent.step_size), create_generator(seed, "agent")
        return FastEpsilonGreedy(layout, steps, epsilon, update, agent.initial, rng, tie_rng)
    state: VectorAgent = agent(runs, arms, rng)
    return state


def run_trial(
    bandit: BanditLike, agent: AgentFactory, arms: int, isolation: Isolation, runs: int, steps: int
) -> None:
    """Simulate without keeping results, for ``isolation`` to observe."""
    layout, seed = Layout(runs, arms), isolation.seed
    environment = create_environment(bandit, layout, seed, isolation)
    state = create_agent(agent, layout, steps, seed, isolation)
    for step in range(1, steps + 1):
        choices = state.choose()
        state.update(choices, environment.pull(step, choices)[0])


def _replace_fields[T](instance: T, **fields: object) -> T:
    """Return a copy of a frozen dataclass with new fields, without calling its constructor."""
    set_frozen_fields(result := copy(instance), **fields)
    return result
