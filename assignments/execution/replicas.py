"""Track the mutable values that both processes hold, so that in-place changes reach the other."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

# Besides the arguments of calls in progress, this many recent small values stay synchronised.
MAX_IDLE_COUNT = 16
MAX_IDLE_LENGTH = 2000


def take_snapshot(value: Any) -> Any:
    """Return the shallow state of an array, a random generator, a list, a set or a dictionary."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, np.random.Generator):
        state = value.bit_generator.state
        return *state["state"].values(), state["has_uint32"], state["uinteger"]
    return [*value, *value.values()] if isinstance(value, dict) else [*value]


class ReplicaTable:
    """Mutable values by a key that both processes use, with their last synchronised state.

    Attributes:
        used_keys: The keys in the latest message.
    """

    def __init__(self, new_keys: Iterable[int]) -> None:
        self.used_keys: set[int] = set()
        self._new_keys = iter(new_keys)
        self._entries: dict[int, tuple[Any, Any]] = {}  # least recently used first
        self._keys_by_id: dict[int, int] = {}
        self._large_keys: set[int] = set()

    def find_key(self, value: Any) -> int | None:
        """Return the key of ``value``, or None if it is not tracked."""
        return self._keys_by_id.get(id(value))

    def find_value(self, key: int) -> Any:
        """Return the value of ``key``, or None if it is not tracked."""
        return self._entries[key][0] if key in self._entries else None

    def store(self, key: int | None, value: Any, snapshot: Any) -> int:
        """Record that both processes have ``value`` in state ``snapshot``, and return its key."""
        key = next(self._new_keys) if key is None else key
        self.remove(key)
        if (value.size if isinstance(value, np.ndarray) else len(snapshot)) > MAX_IDLE_LENGTH:
            self._large_keys.add(key)
        self._entries[key], self._keys_by_id[id(value)] = (value, snapshot), key
        self.used_keys.add(key)
        return key

    def touch(self, key: int) -> Any:
        """Mark ``key`` as used, and return its value. Raises KeyError if it is not tracked."""
        entry = self._entries[key] = self._entries.pop(key)
        self.used_keys.add(key)
        return entry[0]

    def remove(self, key: int) -> None:
        """Stop tracking ``key``."""
        if entry := self._entries.pop(key, None):
            del self._keys_by_id[id(entry[0])]
            self._large_keys.discard(key)

    def remove_idle(self, active_keys: list[set[int]]) -> list[int]:
        """Remove the large and the old values that are not in ``active_keys``. Return the keys."""
        if len(self._entries) <= MAX_IDLE_COUNT and not self._large_keys:
            return []
        idle_keys = [key for key in self._entries if all(key not in keys for keys in active_keys)]
        recent_keys = {*idle_keys[-MAX_IDLE_COUNT:]} - self._large_keys
        keys = [key for key in idle_keys if key not in recent_keys]
        for key in keys:
            self.remove(key)
        return keys

    def list_changed_values(self) -> list[Any]:
        """Return the values that this process has changed since they were last synchronised."""
        return [value for value, old in self._entries.values() if _has_changed(value, old)]


def _has_changed(value: Any, old: Any) -> bool:
    new = take_snapshot(value)
    if isinstance(new, tuple):
        return bool(new != old)
    return len(new) != len(old) or not all(map(operator.is_, new, old, strict=True))
