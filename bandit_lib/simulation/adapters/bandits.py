"""User bandits: how they are created, and what their values and rewards must be."""

from collections.abc import Callable, Sized
from typing import Any, cast

import numpy as np

from ... import _validation
from ..._validation import FloatArray, IntArray, format_argument_error
from ...bandits import Bandit
from .introspection import is_library_code, is_vectorised, reject_ignored_methods
from .isolation import Isolation

_CONTRACT = (
    "Pass the class itself. It takes (rng), or (runs, rng) if it is marked @bl.vectorised, and "
    "functools.partial can fill in its other arguments."
)


def validate_bandit(bandit: object) -> None:
    """Raise TypeError unless ``bandit`` is a built-in bandit or can create one."""
    advice = f"Write a class with means and pull, and no base class. {_CONTRACT}"
    if isinstance(bandit, Bandit):
        reject_ignored_methods(type(bandit), {"means", "pull"}, advice)
        return
    if isinstance(bandit, type) and "__init__" not in vars(bandit) and issubclass(bandit, Bandit):
        reject_ignored_methods(bandit, {"means", "pull"}, advice)
    argument_count = 2 if is_vectorised(bandit) else 1
    if is_library_code(bandit) or not _validation.accepts_arguments(bandit, argument_count):
        allowed = "a bandit such as GaussianBandit(), or a class of your own"
        raise TypeError(format_argument_error("bandit", allowed, bandit, _CONTRACT))


def validate_rewards(rewards: Any, runs: int, step: int) -> FloatArray:
    """Return ``rewards`` as a new array, if it has one finite number for each of ``runs``."""
    name = f"the bandit's reward at step {step}"
    if not (np.iterable(rewards) and len(cast(Sized, rewards)) == runs):
        allowed = f"one number for each of {runs} runs"
        raise ValueError(format_argument_error(name, allowed, rewards))
    try:
        return _validation.validate_vector(name, rewards).copy()
    except TypeError, ValueError:
        return np.array([_validation.validate_number(name, reward) for reward in rewards])


class BanditAdapter:
    """A user's bandit in many runs. Its values may depend on what is pulled."""

    def __init__(
        self, factory: Callable[..., Any], runs: int, rng: np.random.Generator, isolation: Isolation
    ) -> None:
        self._is_vectorised, self._rows = is_vectorised(factory), np.arange(runs)
        self._bandits = isolation.create_instances("bandit", factory, runs, rng)
        self.arms: int = self._get_means(1).shape[-1]
        self.get_values(1)

    def _get_means(self, step: int) -> FloatArray:
        means = [bandit.means for bandit in self._bandits]
        name = f"at step {step}, the bandit's means"
        return _validation.validate_array(name, means[0] if self._is_vectorised else means)

    def get_values(self, step: int) -> FloatArray:
        """Return the current true values, shaped (runs, arms)."""
        means, shape = self._get_means(step), (len(self._rows), self.arms)
        is_shared = self._is_vectorised and means.shape == shape[1:]
        if not means.size or not (is_shared or means.shape == shape):
            name, allowed = f"at step {step}, the bandit's means", "a number for each arm"
            raise ValueError(format_argument_error(name, allowed, self._bandits[0].means))
        return np.broadcast_to(means, shape)

    get_final_values = get_values

    def pull(self, step: int, arms: IntArray) -> tuple[FloatArray, FloatArray]:
        """Return each run's reward and regret."""
        values = self.get_values(step)
        regret = values.max(axis=1) - values[self._rows, arms]  # before a pull changes them
        try:
            if self._is_vectorised:
                rewards = self._bandits[0].pull(arms.copy())
            else:
                pairs = zip(self._bandits, arms.tolist(), strict=True)
                rewards = [bandit.pull(arm) for bandit, arm in pairs]
        except Exception as error:
            error.add_note(f"Raised by the bandit's pull at step {step}.")
            raise
        return validate_rewards(rewards, len(arms), step), regret
