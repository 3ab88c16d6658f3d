"""Seed and restore the random generators that user code has besides its ``rng`` argument."""

import random
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

# The generators behind the functions of these modules.
GLOBAL_GENERATORS: dict[str, Any] = {
    module.__name__: module.shuffle.__self__ for module in (np.random, random)
}
# Generators and globals belong to the process, so this lock serialises user code across threads.
USER_CODE_LOCK = threading.RLock()


def get_state(generator: Any) -> Any:
    """Return the state of a numpy or standard-library generator."""
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    if isinstance(generator, random.Random):
        return generator.getstate()
    state = generator.get_state(legacy=False)
    if state["bit_generator"] == "MT19937":  # numpy reads a list several times faster
        state["state"]["key"] = state["state"]["key"].tolist()
    return state


def set_state(generator: Any, state: Any) -> None:
    """Give a generator a state from :func:`get_state`."""
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.set_state(state)


def seed_generators(generators: Iterable[Any], seed: int) -> None:
    """Seed each generator in place, with ``seed`` plus its index."""
    for value, generator in enumerate(generators, seed):
        if isinstance(generator, np.random.Generator):
            set_state(generator, type(generator.bit_generator)(value).state)
            continue
        try:
            generator.seed(value % 2**32)
        except TypeError:  # a RandomState whose bit generator is not MT19937
            set_state(generator, type(generator._bit_generator)(value).state)


def find_used_generators(generators: Sequence[Any], seed: int) -> list[Any]:
    """Return those that have drawn since ``seed_generators``. This changes their states."""
    next_draws = [generator.random() for generator in generators]
    seed_generators(generators, seed)
    pairs = zip(generators, next_draws, strict=True)
    return [generator for generator, draw in pairs if generator.random() != draw]


@contextmanager
def preserve_generator_states(generators: Sequence[Any]) -> Iterator[None]:
    """Hold the lock, and restore the generators' states on exit.

    Meanwhile an unseeded ``default_rng()`` takes its entropy from ``random``, which can be seeded.
    """
    entropy_module: Any = np.random.bit_generator
    with USER_CODE_LOCK:
        states = [get_state(generator) for generator in generators]
        entropy_source, entropy_module.randbits = entropy_module.randbits, random.getrandbits
        try:
            yield
        finally:
            entropy_module.randbits = entropy_source
            for generator, state in zip(generators, states, strict=True):
                set_state(generator, state)


class GeneratorStates:
    """Private states for shared generators, starting from their current ones."""

    def __init__(self, generators: Sequence[Any]) -> None:
        # The global generators are stored by name, so that pickling does not copy them.
        names = {generator: name for name, generator in GLOBAL_GENERATORS.items()}
        self._keys = [names.get(generator, generator) for generator in generators]
        self._states = [get_state(generator) for generator in generators]

    @property
    def generators(self) -> list[Any]:
        return [GLOBAL_GENERATORS.get(key, key) for key in self._keys]

    def call_with_states(self, function: Any, *arguments: Any) -> Any:
        """Return ``function(*arguments)``, called with the private states in place."""
        generators = self.generators
        with preserve_generator_states(generators):
            for generator, state in zip(generators, self._states, strict=True):
                set_state(generator, state)
            result = function(*arguments)
            self._states = [get_state(generator) for generator in generators]
        return result
