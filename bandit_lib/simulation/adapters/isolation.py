"""Run user code so that its runs are independent and repeatable, or raise the reason why not.

Each run gets a copy of what the user passed. What cannot be copied, such as a global, is tested
by behaviour: a few runs are recorded side by side, and each must replay identically alone.
"""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from ..._validation import format_argument_error
from .copying import Copier
from .generators import (
    USER_CODE_LOCK,
    find_used_generators,
    preserve_generator_states,
    seed_generators,
)
from .introspection import is_vectorised
from .replay import Recording
from .shared_state import SharedState

_REQUIRED_ATTRIBUTES = {"agent": ("choose", "update"), "bandit": ("means", "pull"), "policy": ()}
_SAME_DRAWS = "so every run would draw the same numbers"

Trial = Callable[[int, int], object]
"""A function that simulates the given numbers of runs and steps."""


class Isolation:
    """Creates and tests the instances of user code for a simulation of ``runs`` runs."""

    def __init__(self, state: SharedState, runs: int, seed: int) -> None:
        self.state, self.seed, self._runs = state, seed, runs
        self._generator_seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
        self._copiers: dict[str, Copier] = {}
        self._record: Callable[..., Recording] | None = None
        self._has_instance_per_run = False

    @property
    def is_recording(self) -> bool:
        return self._record is not None

    def seed_generators(self) -> None:
        """Seed the shared generators from the simulation's seed."""
        seed_generators(self.state.generators, self._generator_seed)

    def find_used_generators(self) -> list[Any]:
        """Return the shared generators that have drawn since they were seeded."""
        return find_used_generators(self.state.generators, self._generator_seed)

    def create_instances(
        self, role: str, code: Any, runs: int, rng: np.random.Generator | None, *arguments: object
    ) -> list[Any]:
        """Return an agent, bandit or policy for each run, or only one if ``code`` is vectorised.

        ``code`` is called with ``arguments`` and a generator. Without ``rng`` it is only copied.
        """
        is_batched = is_vectorised(code)
        self._has_instance_per_run |= not is_batched
        if role not in self._copiers:
            self._copiers[role] = Copier(role, code, 1 if is_batched else self._runs)
        create = partial(_create_instance, role, self._copiers[role])
        if rng is None:
            argument_lists: list[tuple[object, ...]] = [()] * (1 if is_batched else runs)
        elif is_batched:
            argument_lists = [(runs, *arguments, rng)]
        else:
            argument_lists = [(*arguments, run_rng) for run_rng in rng.spawn(runs)]
        if self._record:
            return [self._record(role, create, each) for each in argument_lists]
        instances = [create(*each) for each in argument_lists]
        if rng is not None and len(set(map(id, instances))) < len(instances):
            raise ValueError(f"{role} must make a new object for each run; got the same one twice")
        return instances

    def check_initial_replays(self, trial: Trial, steps: int) -> None:
        """Test a few steps, while any state that cannot be restored is still unused."""
        recordings = self._check_replays(trial, 3, min(steps, 8), self.state.generators)
        with _discard_output():
            for recording in {recording.role: recording for recording in recordings}.values():
                self._check_seeding(recording)
        self.seed_generators()

    def check_final_replays(
        self, trial: Trial, steps: int, arms: int, generators: Sequence[Any]
    ) -> None:
        """Test longer runs: many if shared state has changed, or else 1% of the simulation."""
        if changes := self.state.find_changes():
            runs = min(max(self._runs, 3), 20)
        elif self._has_instance_per_run:
            runs, steps = 2, min(steps, self._runs * steps // 200)
        else:
            return
        final_state = self.state.save()
        self.state.restore()
        recordings = self._check_replays(trial, runs, min(steps, 200_000 // arms), generators)
        restore_final_state = partial(self.state.restore, final_state)
        # A shared counter may pass a threshold only in the whole simulation, so replay from its
        # final state too: from before __init__, and from after, in case __init__ resets it.
        with _discard_output():
            for recording in {each.role: each for each in recordings if changes}.values():
                restore_final_state()
                step = recording.find_mismatch()
                self.state.restore()
                step = step or recording.find_mismatch(restore_final_state)
                self.state.restore()
                if step:
                    raise ValueError(_format_mismatch(recording.role, step, changes))
        restore_final_state()

    def check_unbounded_run(self, trial: Trial, steps: int, arms: int) -> list[Any]:
        """Test code for a run of unknown length, and return the shared generators that it uses."""
        self.check_initial_replays(trial, steps)
        with _discard_output(), suppress(Exception):
            trial(1, steps)
        used = self.find_used_generators()
        self.check_final_replays(trial, steps // 5, arms, used)
        self.state.restore()
        self.seed_generators()
        return used

    def _check_replays(
        self, trial: Trial, runs: int, steps: int, generators: Sequence[Any]
    ) -> list[Recording]:
        recordings: list[Recording] = []
        seeds = count(self._generator_seed, len(self.state.generators))

        def record(role: str, create: Any, arguments: tuple[Any, ...]) -> Recording:
            recordings.append(Recording(role, create, arguments, generators, seeds))
            return recordings[-1]

        if not steps:
            return recordings
        self._record = record
        try:
            with _discard_output():
                with suppress(Exception):  # the simulation itself reports errors in user code
                    trial(runs, steps)
                changes = self.state.find_changes()
                # One replay of each role starts from the used state, as a second call would.
                repeats = {each.role: each for each in recordings if changes}.values()
                for index, recording in enumerate([*repeats, *recordings]):
                    if index >= len(repeats) and changes:
                        self.state.restore()
                    if step := recording.find_mismatch():
                        raise ValueError(_format_mismatch(recording.role, step, changes))
        finally:
            self._record = None
            self.state.restore()
        return recordings

    def _check_seeding(self, recording: Recording) -> None:
        def find_generators(instance: object) -> list[Any]:
            return SharedState(instance, exclude=self.state).generators

        samples = []
        for seed_offset in (0, 0, 1 << 20):
            samples.append(recording.sample_generators(find_generators, seed_offset))
            self.state.restore()
        first, repeated, reseeded = samples
        copies_generator = recording.copies_generator(find_generators)
        self.state.restore()
        if set(first) & set(reseeded):
            cause = f"seeds a random generator with a fixed seed, {_SAME_DRAWS}"
        elif copies_generator:
            cause = f"has a copy of a random generator, {_SAME_DRAWS}"
        elif first != repeated:
            cause = "uses an unseeded random generator, so one seed would give different results"
        else:
            return
        raise ValueError(f"the {recording.role} {cause}. {_get_rng_advice(recording.role)}")


@contextmanager
def isolate_user_code(*user_code: object, runs: int = 1, seed: int = 0) -> Iterator[Isolation]:
    """Seed every generator that ``user_code`` can reach, and restore their states on exit."""
    with USER_CODE_LOCK:
        isolation = Isolation(SharedState(*user_code), runs, seed)
        with preserve_generator_states(isolation.state.generators):
            isolation.seed_generators()
            yield isolation


def format_changes(changes: Sequence[str]) -> str:
    """Return a sentence that names the shared state which user code changes."""
    if not changes:
        return (
            "The usual causes are a global, a class attribute or a default argument that it "
            "changes, and an unseeded random generator."
        )
    return f"It changes {', '.join(f'`{name}`' for name in changes[:5])}, which all the runs share."


def _format_mismatch(role: str, step: int, changes: Sequence[str]) -> str:
    location = "the policy object or its closure" if role == "policy" else "`self`, in __init__"
    return (
        f"the {role}'s runs are not independent and repeatable: replayed alone, a run gave a "
        f"different result at step {step}. {format_changes(changes)} Create each run's state in "
        f"{location}. {'' if changes else _get_rng_advice(role)}".rstrip()
    )


def _get_rng_advice(role: str) -> str:
    if role == "policy":
        return "Return probabilities, and the simulation draws from them with its own `rng`."
    return "Draw from the `rng` argument, which differs in each run and follows from `seed`."


def _create_instance(role: str, copier: Copier, *arguments: object) -> Any:
    instance = copier.copy()(*arguments) if arguments else copier.copy()
    if not all(hasattr(instance, name) for name in _REQUIRED_ATTRIBUTES[role]):
        allowed = f"an object with {' and '.join(_REQUIRED_ATTRIBUTES[role])}"
        raise TypeError(format_argument_error(f"what {role} returns", allowed, instance))
    return instance


def _discard_output() -> redirect_stdout[io.StringIO]:
    return redirect_stdout(io.StringIO())
