"""Convert values to and from JSON and raw bytes. Decoding runs no code that the sender chooses.

A JSON scalar stands for itself, and any other value is a list that starts with a tag. Plain data
is copied. Every other object stays in its process, and the other one gets a proxy.
"""

import dataclasses
import itertools
import numbers
import re
import types
import weakref
from collections import Counter, namedtuple
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import PCG64, Generator

from .proxies import (
    LIBRARY_CLASSES,
    Proxy,
    create_proxy_class,
    describe_class,
    is_pure_function,
    memoise_numeric_calls,
)
from .replicas import ReplicaTable, take_snapshot

_SCALAR_TYPES = frozenset([type(None), bool, int, float, str])
_TYPES_BY_NAME = {cls.__name__: cls for cls in _SCALAR_TYPES}
_NUMPY_NUMBER_TYPES = {cls.__name__: cls for cls in (np.int64, np.float64)}  # the common ones
_CONTAINER_TYPES = {cls.__name__: cls for cls in (Counter, dict, list, set)}
_PLAIN_DTYPE = re.compile(r"[<>|][biufcmMSU]\d+(\[\w+\])?")  # no pointers
_INTERPRETER_TYPES = (types.FrameType, types.CodeType, types.TracebackType, types.ModuleType)
# Immutable values that are rebuilt from these attributes.
_RECORD_FIELDS: dict[type, tuple[str, ...]] = {
    complex: ("real", "imag"),
    Fraction: ("numerator", "denominator"),
    range: ("start", "stop", "step"),
    slice: ("start", "stop", "step"),
}
_RECORD_TYPES = {cls.__name__: cls for cls in _RECORD_FIELDS}
# Charts and settings of bandit_lib, which are rebuilt by their validating constructors.
_DESCRIPTION_TYPES = {
    name: cls
    for name, cls in LIBRARY_CLASSES.items()
    if dataclasses.is_dataclass(cls) and not cls.__module__.startswith("bandit_lib.simulation")
}


class Codec:
    """One process's end of the encoding. Its proxies call ``send_request``.

    Attributes:
        replicas: The mutable values that both processes hold.
    """

    def __init__(self, send_request: Callable[..., Any], *, is_checker: bool) -> None:
        self._send_request, self._is_checker = send_request, is_checker
        self._new_keys = itertools.count(is_checker, 2)  # odd in one process, even in the other
        self.replicas = ReplicaTable(self._new_keys)
        self._exported: dict[int, Any] = {}  # by handle
        self._handles_by_id: dict[int, int] = {}
        self._proxies: dict[int, weakref.ref[Proxy]] = {}
        self._released_handles: set[int] = set()
        self._buffers: list[bytes] = []

    def encode_message(self, values: Any, active_keys: list[set[int]]) -> tuple[Any, list[bytes]]:
        """Return JSON data and buffers for ``values``, and for in-place changes to replicas."""
        evicted_keys = self.replicas.remove_idle(active_keys) if self._is_checker else []
        released_handles, self._released_handles = self._released_handles, set()
        self._buffers, self.replicas.used_keys = [], set()
        changes = [self._encode_replica(value) for value in self.replicas.list_changed_values()]
        return [evicted_keys, [*released_handles], changes, self._encode_all(values)], self._buffers

    def decode_message(self, data: Any, buffers: list[bytes]) -> list[Any]:
        """Apply the changes in a message and return its values. Malformed ``data`` raises."""
        evicted_keys, released_handles, changes, values = data
        self._buffers, self.replicas.used_keys = buffers, set()
        for key in evicted_keys:
            self.replicas.remove(key)
        for handle in released_handles:
            del self._handles_by_id[id(self._exported.pop(handle))]
        self._decode_all(changes)
        return self._decode_all(values)

    def is_exported(self, value: Any) -> bool:
        """Return whether the other process holds a proxy for ``value``."""
        return id(value) in self._handles_by_id

    def _encode_all(self, values: Any) -> list[Any]:
        return [v if type(v) in _SCALAR_TYPES else self._encode(v) for v in values]

    def _decode_all(self, items: Any) -> list[Any]:
        return [item if type(item) in _SCALAR_TYPES else self._decode(item) for item in items]

    def _add_buffer(self, content: bytes) -> int:
        self._buffers.append(content)
        return len(self._buffers) - 1

    def _encode(self, value: Any) -> Any:
        cls: Any = type(value)
        if cls in _NUMPY_NUMBER_TYPES.values():
            return ["number", cls.__name__, value.item()]
        if isinstance(value, Proxy):
            return ["handle", value._proxy_handle]
        if cls in (np.ndarray, Generator) and (key := self.replicas.find_key(value)) is not None:
            self.replicas.touch(key)
            return ["replica", key]
        if cls is Generator and type(value.bit_generator) is PCG64:
            return self._encode_replica(value)
        if isinstance(value, np.ndarray) and _PLAIN_DTYPE.fullmatch(value.dtype.str):
            return self._encode_replica(np.asarray(value))
        if isinstance(value, np.generic) and value.dtype.kind in "biufcmM":
            return ["scalar", value.dtype.str, self._add_buffer(value.tobytes())]
        if isinstance(value, np.ndarray) and value.dtype == object:
            return ["objects", value.shape, self._encode_all(value.flat)]
        if isinstance(value, list | dict | set):
            return self._encode_replica(value)
        if isinstance(value, tuple):
            return ["tuple", getattr(value, "_fields", None), self._encode_all(value)]
        if cls in _RECORD_FIELDS:
            parts = (getattr(value, name) for name in _RECORD_FIELDS[cls])
            return ["record", cls.__name__, self._encode_all(parts)]
        is_chart = any(base.__module__.startswith("bandit_lib.plotting") for base in cls.__mro__)
        class_name = describe_class(cls)[1]
        if (base := _DESCRIPTION_TYPES.get(class_name)) and (cls is base or is_chart):
            names = [field.name for field in dataclasses.fields(base) if field.init]
            parts = (getattr(value, name) for name in names)
            return ["description", class_name, names, self._encode_all(parts)]
        match value:
            case frozenset():
                return ["frozenset", self._encode_all(value)]
            case bytes():
                return ["bytes", self._add_buffer(value)]
            case Decimal():
                return ["decimal", str(value)]
            case str():
                return str.__str__(value)
            case numbers.Number():
                return int(value) if isinstance(value, numbers.Integral) else float(value)  # type: ignore[arg-type]
            case type() if value in _SCALAR_TYPES:
                return ["type", value.__name__]
        return self._export_object(value, cls)

    def _encode_replica(self, value: Any) -> Any:
        snapshot = take_snapshot(value)
        if isinstance(value, np.ndarray):
            dtype, shape, content = snapshot
            tag, parts = "array", [dtype, shape, self._add_buffer(content), value.flags.writeable]
        elif isinstance(value, Generator):
            tag, parts = "generator", snapshot  # not its seed, from which a check may spawn others
        else:
            name = next(name for name, cls in _CONTAINER_TYPES.items() if isinstance(value, cls))
            tag, parts = "container", [name, self._encode_all(snapshot)]
        return [tag, self.replicas.store(self.replicas.find_key(value), value, snapshot), *parts]

    def _export_object(self, value: Any, cls: Any) -> Any:
        if self._is_checker and isinstance(value, _INTERPRETER_TYPES):
            raise TypeError(f"A check cannot pass a {cls.__name__} to an answer.")
        if (handle := self._handles_by_id.get(id(value))) is None:
            handle = self._handles_by_id[id(value)] = next(self._new_keys)
            self._exported[handle] = value
        is_pure = self._is_checker and is_pure_function(value)
        return ["object", handle, is_pure, *describe_class(cls)]

    def _decode(self, item: Any) -> Any:
        match item:
            case ["handle", handle]:
                return self._exported[handle]
            case ["replica", key]:
                return self.replicas.touch(key)
            case ["number", name, int(number) | float(number)]:
                return _NUMPY_NUMBER_TYPES[name](number)
            case ["scalar", dtype, index]:
                return _parse_array(dtype, (), self._buffers[index])[()]
            case ["generator", int(key), *state]:
                return self._decode_generator(key, *state)
            case ["array", int(key), dtype, shape, index, bool(is_writeable)]:
                return self._decode_array(key, dtype, shape, self._buffers[index], is_writeable)
            case ["container", int(key), name, items]:
                return self._decode_container(key, _CONTAINER_TYPES[name], self._decode_all(items))
            case ["tuple", None, items]:
                return tuple(self._decode_all(items))
            case ["tuple", names, items]:
                return namedtuple("Result", names, rename=True)(*self._decode_all(items))
            case ["object", int(handle), bool(is_pure), *description]:
                return self._get_proxy(handle, is_pure, description)
            case ["objects", shape, items]:
                return np.fromiter(self._decode_all(items), object).reshape(shape)
            case ["record", name, items]:
                return _RECORD_TYPES[name](*self._decode_all(items))
            case ["description", name, names, items]:
                keywords = dict(zip(names, self._decode_all(items), strict=True))
                return self._build_description(_DESCRIPTION_TYPES[name], keywords)
            case ["frozenset", items]:
                return frozenset(self._decode_all(items))
            case ["bytes", int(index)]:
                return self._buffers[index]
            case ["decimal", str(text)]:
                return Decimal(text)
            case ["type", name]:
                return _TYPES_BY_NAME[name]
        raise ValueError("The item has an unknown tag or the wrong fields.")

    def _build_description(self, cls: type, keywords: dict[str, Any]) -> Any:
        state = self._buffers, self.replicas.used_keys  # validating a proxy exchanges messages
        description = cls(**keywords)
        self._buffers, self.replicas.used_keys = state
        return description

    def _decode_array(
        self, key: int, dtype: str, shape: list[int], content: bytes, is_writeable: bool
    ) -> Any:
        received, array = _parse_array(dtype, shape, content), self.replicas.find_value(key)
        is_array = isinstance(array, np.ndarray) and array.flags.writeable
        if is_array and (array.dtype, array.shape) == (received.dtype, received.shape):
            array[...] = received
        else:
            array = received.copy()
            array.flags.writeable = is_writeable
        self.replicas.store(key, array, (dtype, array.shape, content))
        return array

    def _decode_generator(self, key: int, *state: int) -> Generator:
        position, increment, has_uint32, uinteger = state
        generator = self.replicas.find_value(key)
        if not isinstance(generator, Generator):
            generator = Generator(PCG64(position))
        generator.bit_generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": position, "inc": increment},
            "has_uint32": has_uint32,
            "uinteger": uinteger,
        }
        self.replicas.store(key, generator, state)
        return generator

    def _decode_container(self, key: int, cls: type, items: list[Any]) -> Any:
        container: Any = self.replicas.find_value(key)
        if not isinstance(container, cls):
            container = cls()
        container.clear()
        if isinstance(container, dict):
            middle = len(items) // 2
            container.update(dict(zip(items[:middle], items[middle:], strict=True)))
        else:
            (container.extend if cls is list else container.update)(items)
        self.replicas.store(key, container, take_snapshot(container))
        return container

    def _get_proxy(self, handle: int, is_pure: bool, description: list[str]) -> Proxy:
        reference = self._proxies.get(handle)
        if (proxy := reference() if reference else None) is None:

            def release_handle(_: object) -> None:
                del self._proxies[handle]
                self._released_handles.add(handle)

            send = memoise_numeric_calls(self._send_request) if is_pure else self._send_request
            proxy = create_proxy_class(*description)(handle, send)
            self._proxies[handle] = weakref.ref(proxy, release_handle)
            self._released_handles.discard(handle)
        return proxy


def _parse_array(dtype: str, shape: Any, content: bytes) -> Any:
    if not _PLAIN_DTYPE.fullmatch(dtype):
        raise ValueError(f"dtype={dtype!r} is not plain data.")
    return np.frombuffer(content, dtype).reshape(shape)
