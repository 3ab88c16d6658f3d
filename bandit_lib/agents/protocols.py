"""The agent protocol: ``choose`` an arm, and ``update`` on its reward.

A simulation takes a factory, usually a class, so that every run has new state. The built-in
agents are vectorised factories: calling one with ``(runs, arms, rng)`` gives a ``VectorAgent``.
"""

from collections.abc import Callable
from typing import Any, Protocol

from .._validation import FloatArray, IntArray

AgentFactory = Callable[..., Any]
"""A callable of ``(arms, rng)``, or of ``(runs, arms, rng)`` if it is vectorised."""


class VectorAgent(Protocol):
    """An agent's state in many runs. Its tables are shaped (runs, arms)."""

    @property
    def estimates(self) -> FloatArray: ...

    @property
    def counts(self) -> IntArray: ...

    def choose(self) -> IntArray:
        """Return an arm for each run."""

    def update(self, arms: IntArray, rewards: FloatArray) -> None:
        """Learn from each run's arm and reward."""


def vectorised[T](code: T) -> T:
    """Mark an agent, a bandit or a policy of your own as able to take all runs at once.

    Unmarked code is called for one run at a time, which is always right but slow. A marked class
    is made once, with ``runs`` as its first argument, and its arms and rewards are arrays with an
    entry for each run. A marked policy gets (runs, arms) tables, so its maxima and sums need
    ``axis=-1, keepdims=True``.

    >>> @vectorised
    ... def least_tried(estimates, counts, step):
    ...     fewest = counts == counts.min(axis=-1, keepdims=True)
    ...     return fewest / fewest.sum(axis=-1, keepdims=True)
    """
    if isinstance(code, type):
        type.__setattr__(code, "vectorised", True)
    else:
        vars(code)["vectorised"] = True
    return code
