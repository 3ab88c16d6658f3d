"""Record the calls to one instance of user code, and repeat them on a new instance."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from typing import Any, NamedTuple

import numpy as np

from .generators import seed_generators


class Call(NamedTuple):
    """A method call, or an attribute read if ``arguments`` is None."""

    name: str
    arguments: tuple[Any, ...] | None
    seed: int
    step: int
    result_hash: int | None


def hash_numbers(value: Any) -> int | None:
    """Return a hash of a number or an array of numbers, or None for any other value."""
    try:
        return hash(np.asarray(value, np.float64).tobytes())
    except TypeError, ValueError, OverflowError:
        return None


class Recording:
    """A proxy for ``create(*arguments)``, which records how it is called and what it returns.

    ``generators`` are seeded from ``seeds`` before each call, so that a replay draws the same
    numbers from them whatever the other runs drew.
    """

    def __init__(
        self,
        role: str,
        create: Callable[..., Any],
        arguments: tuple[Any, ...],
        generators: Sequence[Any],
        seeds: Iterator[int],
    ) -> None:
        self.role, self._create, self._arguments = role, create, arguments
        self._generators, self._seeds, self._seed = generators, seeds, next(seeds)
        self._calls: list[Call] = []
        self._step = 1
        self._instance = self._create_instance()

    def __getattr__(self, name: str) -> Any:
        if name == "means":
            return self._record_call(name, None)
        getattr(self._instance, name)
        return lambda *arguments: self._record_call(name, arguments)

    def __call__(self, *arguments: Any) -> Any:
        return self._record_call("__call__", arguments)

    def find_mismatch(self, after_creation: Callable[[], None] | None = None) -> int | None:
        """Replay the calls, and return the first step at which a result differs, if any.

        An exception counts as a difference, unless ``after_creation`` may have caused it.
        """
        step = 1
        try:
            instance = self._create_instance()
            if after_creation:
                after_creation()
            for name, arguments, seed, step, expected in self._calls:
                result = self._call_seeded(instance, name, arguments, seed)
                if name != "update" and hash_numbers(result) != expected:
                    return step
        except Exception:  # the recorded call did not raise
            return None if after_creation else step
        return None

    def sample_generators(
        self, find_generators: Callable[[Any], list[Any]], seed_offset: int
    ) -> list[float]:
        """Return draws from a new instance's generators, at its creation and its first calls."""
        draws = []
        with suppress(Exception):  # with other seeds, the recorded calls may be invalid
            instance = self._create_instance(seed_offset)
            draws += [generator.random() for generator in find_generators(instance)]
            for call in self._calls[:4]:
                self._call_seeded(instance, call.name, call.arguments, call.seed + seed_offset)
                draws += [generator.random() for generator in self._generators]
            draws += [generator.random() for generator in find_generators(instance)]
        return draws

    def copies_generator(self, find_generators: Callable[[Any], list[Any]]) -> bool:
        """Return whether consecutive instances have separate generators with equal states."""
        instances = [self._create_instance()]
        with suppress(Exception):
            instances.append(self._create(*self._copy_arguments(1)))
        generators = {each for instance in instances for each in find_generators(instance)}
        generators -= set(self._generators)
        return len({generator.random() for generator in generators}) < len(generators)

    def _copy_arguments(self, seed_offset: int) -> tuple[Any, ...]:
        """Return the constructor's arguments, with another ``rng`` unless the offset is 0."""
        if self._arguments and seed_offset:
            return *self._arguments[:-1], np.random.default_rng(seed_offset)
        return deepcopy(self._arguments)

    def _create_instance(self, seed_offset: int = 0) -> Any:
        seed_generators(self._generators, self._seed + seed_offset)
        return self._create(*self._copy_arguments(seed_offset))

    def _call_seeded(self, instance: Any, name: str, arguments: Any, seed: int) -> Any:
        seed_generators(self._generators, seed)
        member = getattr(instance, name)
        return member if arguments is None else member(*map(copy, arguments))

    def _record_call(self, name: str, arguments: tuple[Any, ...] | None) -> Any:
        seed = next(self._seeds)
        result = self._call_seeded(self._instance, name, arguments, seed)
        result_hash = None if name == "update" else hash_numbers(result)
        self._calls.append(Call(name, arguments, seed, self._step, result_hash))
        self._step += name not in ("choose", "means")
        return result
