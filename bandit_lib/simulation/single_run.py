"""One run, one step at a time, on the same rules as the simulation."""

from typing import Any

import numpy as np

from .._validation import MAX_MAGNITUDE, FloatArray, IntArray, validate_integer, validate_number
from ..agents.protocols import AgentFactory
from ..bandits import Bandit
from . import factories
from .adapters.agents import validate_agent
from .adapters.bandits import validate_bandit
from .adapters.copying import Copier, copy_user_code
from .adapters.generators import GLOBAL_GENERATORS, GeneratorStates
from .adapters.isolation import Isolation, isolate_user_code
from .adapters.schedules import check_deterministic
from .factories import BanditLike, replace_schedules
from .fast.layout import Layout

TRIAL_STEPS = 1000  # a Run has no last step, so user code is tested for this many


class Run:
    """One agent on one bandit, for you to step: choose, pull, update.

    Doing the three in turn repeats ``simulate(bandit, agent, runs=1, seed=seed)`` exactly. You
    may also pull an arm that the agent did not choose, or give it a reward of your own.

    >>> import bandit_lib as bl
    >>> run = bl.Run(bl.BernoulliBandit([1, 1]), bl.Agent(bl.Greedy()), seed=0)
    >>> arm = run.choose()
    >>> run.update(arm, run.pull(arm))
    >>> float(run.estimates[arm]), int(run.counts[arm])
    (1.0, 1)
    """

    def __init__(self, bandit: BanditLike, agent: AgentFactory, *, seed: int = 0) -> None:
        validate_bandit(bandit)
        agent, seed = validate_agent(agent), validate_integer("seed", seed, 0)
        self._arms, self._pull_count, self._update_count = factories.count_arms(bandit, seed), 0, 0
        self._generator_states: GeneratorStates | None = None
        if isinstance(bandit, Bandit) and callable(bandit.means):
            check_deterministic("means", bandit.means, TRIAL_STEPS)
        if not factories.needs_isolation(bandit, agent):
            self._create_state(bandit, replace_schedules(agent, _copy_schedule), seed, None)
            return
        with isolate_user_code(bandit, agent, seed=seed) as isolation:

            def run_trial(runs: int, steps: int) -> None:
                copied = replace_schedules(agent, copy_user_code)
                factories.run_trial(bandit, copied, self._arms, isolation, runs, steps)

            prepared = replace_schedules(agent, _copy_schedule)
            generators = isolation.check_unbounded_run(run_trial, TRIAL_STEPS, self._arms)
            self._create_state(bandit, prepared, seed, isolation)
            if generators:
                self._generator_states = GeneratorStates(generators)

    def _create_state(
        self, bandit: BanditLike, agent: AgentFactory, seed: int, isolation: Isolation | None
    ) -> None:
        layout = Layout(1, self._arms)
        self._environment = factories.create_environment(bandit, layout, seed, isolation)
        self._agent = factories.create_agent(agent, layout, None, seed, isolation)

    def _call_isolated(self, function: Any, *arguments: Any) -> Any:
        """Call a function, with this run's states in any shared generators that it uses."""
        if self._generator_states:
            return self._generator_states.call_with_states(function, *arguments)
        return function(*arguments)

    def __deepcopy__(self, memo: dict[int, Any]) -> Run:
        shared = self._generator_states.generators if self._generator_states else []
        copied: Run = Copier("a Run", self, 1, [*GLOBAL_GENERATORS.values(), *shared]).copy()
        return copied

    def __repr__(self) -> str:
        return f"Run(step={self.step}, estimates={self.estimates.round(3)}, counts={self.counts})"

    @property
    def step(self) -> int:
        """The step t that comes next, which is one more than the number of updates."""
        return self._update_count + 1

    @property
    def estimates(self) -> FloatArray:
        """The agent's estimate of each arm."""
        return np.array(self._agent.estimates[0])

    @property
    def counts(self) -> IntArray:
        """How many rewards of each arm the agent has learnt from."""
        return np.array(self._agent.counts[0])

    @property
    def true_values(self) -> FloatArray:
        """Each arm's current true value, which the agent never sees."""
        return np.array(self._environment.get_values(self._pull_count + 1)[0])

    def choose(self) -> int:
        """Return the arm that the agent picks, counted from 0."""
        return int(self._call_isolated(self._agent.choose).item())

    def pull(self, arm: int) -> float:
        """Return a reward from ``arm``. Then the values change, if the bandit's do."""
        arms, step = self._validate_arm(arm), self._pull_count + 1
        rewards, _ = self._call_isolated(self._environment.pull, step, arms)
        self._pull_count += 1
        return float(rewards.item())

    def update(self, arm: int, reward: float) -> None:
        """Update the agent with a ``reward`` from ``arm``."""
        if type(reward) is not float or not abs(reward) <= MAX_MAGNITUDE:
            reward = validate_number("reward", reward)
        self._call_isolated(self._agent.update, self._validate_arm(arm), np.array([reward]))
        self._update_count += 1

    def _validate_arm(self, arm: int) -> IntArray:
        """Return ``arm`` as an array with one entry."""
        if type(arm) is not int or not 0 <= arm < self._arms:
            arm = validate_integer("arm", arm, 0, self._arms - 1)
        return np.array([arm], np.intp)


def _copy_schedule(name: str, schedule: Any) -> Any:
    check_deterministic(name, schedule, TRIAL_STEPS)
    return copy_user_code(name, schedule)
