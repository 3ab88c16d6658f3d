"""Parameter studies: one method, many settings, all on the same problems."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .. import _validation
from .._validation import MAX_STEPS, FloatArray, validate_integer
from ..agents.protocols import AgentFactory
from ..plotting import Chart, Line, Panel
from .adapters.agents import validate_agent
from .adapters.bandits import validate_bandit
from .adapters.isolation import isolate_user_code
from .factories import BanditLike
from .progress import show_progress
from .results import AXIS_LABELS, Average
from .runner import simulate

if TYPE_CHECKING:
    from concurrent.futures import Executor


@dataclass(frozen=True, repr=False, eq=False)
class Sweep:
    """One method's score at each value of its parameter.

    Attributes:
        values: The parameter's values.
        averages: The score at each. Subtract two for a paired comparison.
        measure: What was scored: "reward", "optimal" or "regret", per step.
    """

    values: FloatArray
    averages: tuple[Average, ...]
    measure: str

    @property
    def mean(self) -> FloatArray:
        """The mean score at each value."""
        return np.array([average.mean for average in self.averages])

    @property
    def stderr(self) -> FloatArray:
        """Its standard error at each value."""
        return np.array([average.stderr for average in self.averages])

    @property
    def best(self) -> float:
        """The value with the best mean score, which for regret is the lowest."""
        return float(self.values[(-self.mean if self.measure == "regret" else self.mean).argmax()])

    def line(self, label: str = "", colour: str | None = None, *, style: str = "solid") -> Line:
        """Return the scores as a line for a chart, with a band of two standard errors each way."""
        order = self.values.argsort()
        x, y, stderr = self.values[order], self.mean[order], self.stderr[order]
        return Line(x, y, label, colour, stderr=stderr, style=style)

    def plot(self) -> Chart:
        """Return a chart of score against parameter."""
        label, log_x = AXIS_LABELS[self.measure], bool(self.values.min() > 0)
        percent = self.measure == "optimal"
        return Chart(Panel([self.line()], "Parameter", label, log_x=log_x, percent=percent))

    def __repr__(self) -> str:
        rows = (f"{x:g}: {score}" for x, score in zip(self.values, self.averages, strict=True))
        return f"Sweep of {self.measure} per step\n  " + "\n  ".join(rows)


def sweep(
    bandit: BanditLike,
    make_agent: Callable[[Any], AgentFactory],
    values: Iterable[float],
    *,
    runs: int = 2000,
    steps: int = 1000,
    seed: int = 0,
    measure: str = "reward",
    first: int = 1,
    executor: "Executor | None" = None,
    progress: bool = True,
) -> Sweep:
    """Score ``make_agent(value)`` for each value, on the same problems and the same noise.

    Args:
        bandit: The problem.
        make_agent: A function from a value of the parameter to an agent. For a class of your own,
            that is like ``lambda value: functools.partial(Window, length=value)``.
        values: The values to try.
        runs: As for :func:`simulate`.
        steps: As for :func:`simulate`.
        seed: As for :func:`simulate`.
        measure: "reward", "optimal" or "regret".
        first: The score is the average from this step to the last.
        executor: A ``concurrent.futures`` executor, such as a process pool or Dask's
            ``client.get_executor()``, to distribute the work. The results are identical. A process
            pool needs any function or class of yours to have a name in a module.
        progress: Count finished settings on stderr, once the work has taken two seconds.

    Returns:
        The score at each value, with its standard error.
    """
    values = _validation.validate_iterable("values", "a list of numbers", values)
    parameter_values = _validation.validate_vector("values", values).copy()
    if not _validation.accepts_arguments(make_agent, 1):
        allowed = "a function from a value to an agent"
        raise TypeError(_validation.format_argument_error("make_agent", allowed, make_agent))
    seed = validate_integer("seed", seed, 0)
    with isolate_user_code(make_agent, seed=seed) as isolation:
        agents = [make_agent(value) for value in values]
        changes_shared_state = bool(isolation.state.find_changes())
        isolation.state.restore()
    validate_bandit(bandit)
    agents = [validate_agent(agent) for agent in agents]
    first = validate_integer("first", first, 1, validate_integer("steps", steps, 1, MAX_STEPS))
    _validation.validate_choice("measure", measure, AXIS_LABELS)
    score = partial(_score_agent, bandit, measure, first, runs=runs, steps=steps, seed=seed)
    scores: Iterable[Average]
    if changes_shared_state:  # as by setting a class attribute, which holds one value at a time
        scores = (score(_call_make_agent(make_agent, value, seed)) for value in values)
    else:
        scores = executor.map(score, agents) if executor else map(score, agents)
    averages = []
    with show_progress("sweep", len(agents), "settings", progress) as report:
        for average in scores:
            averages.append(average)
            report(len(averages))
    return Sweep(parameter_values, tuple(averages), measure)


def _call_make_agent(
    make_agent: Callable[[Any], AgentFactory], value: float, seed: int
) -> AgentFactory:
    with isolate_user_code(make_agent, seed=seed):
        return make_agent(value)


def _score_agent(
    bandit: BanditLike, measure: str, first: int, agent: AgentFactory, **options: Any
) -> Average:
    result = simulate(bandit, agent, windows=[(first, options["steps"])], progress=False, **options)
    return cast(Average, getattr(result, measure).over(first))
