"""Save and restore the mutable state that user code can reach, such as its globals.

This decides nothing about independence. It lets a replay start from the initial state, removes
the replay's entries from the user's logs, and supplies variable names for error messages.
"""

import io
import operator
import random
import sys
import types
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .copying import GENERATOR_TYPES
from .generators import GLOBAL_GENERATORS
from .introspection import is_library_code

_SCALAR_TYPES = {int, float, bool, str, bytes, type(None), np.float64, np.int64}
_IMMUTABLE_TYPE_FLAG = 1 << 8
_MISSING = object()
_WRAPPER_ATTRIBUTES: dict[type, tuple[str, ...]] = {
    partial: ("func", "args", "keywords"),
    types.MethodType: ("__self__", "__func__"),
    types.BuiltinMethodType: ("__self__",),
    types.MethodWrapperType: ("__self__",),
    classmethod: ("__func__",),
    property: ("fget", "fset"),
}


class _Global(NamedTuple):
    namespace: dict[str, Any]
    name: str


class SharedState:
    """The containers, variables and generators that are reachable from ``roots``.

    Installed packages are not entered, nor are objects that ``exclude`` has already found.
    """

    def __init__(self, *roots: object, exclude: SharedState | None = None) -> None:
        self.generators = list(GLOBAL_GENERATORS.values())
        self._iterator_labels: list[str] = []
        self._targets: list[tuple[str, Any]] = []
        self._visited: dict[int, object] = dict(exclude._visited) if exclude else {}
        pending = deque(("", root) for root in roots)
        while pending:
            label, value = pending.popleft()
            if type(value) not in _SCALAR_TYPES and id(value) not in self._visited:
                self._visited[id(value)] = value
                pending.extend(self._visit(label, value))
        self._initial = self.save()

    def save(self) -> list[Any]:
        """Return a snapshot of the current state."""
        return [_copy_contents(target) for _, target in self._targets]

    def restore(self, snapshot: list[Any] | None = None) -> None:
        """Return to a snapshot, or by default to the initial state."""
        for (_, target), saved in zip(self._targets, snapshot or self._initial, strict=True):
            if not _is_unchanged(target, saved):
                _restore_contents(target, saved)

    def find_changes(self) -> list[str]:
        """Return the names of what has changed, and of iterators, whose position is unreadable."""
        labels = list(self._iterator_labels)
        for (label, target), saved in zip(self._targets, self._initial, strict=True):
            if _is_unchanged(target, saved):
                continue
            if isinstance(target, type):
                current = _copy_contents(target).items()
                labels += [f"{label}.{key}" for key, new in current if saved.get(key) is not new]
            else:
                labels.append(label)
        return list(dict.fromkeys(labels))

    def _visit(self, label: str, value: Any) -> Iterable[tuple[str, Any]]:
        """Register ``value`` if it is mutable, and yield the labelled objects that it refers to."""
        if isinstance(value, types.ModuleType):
            if _is_user_module(value.__name__):
                names = [name for name in vars(value) if not name.startswith("__")]
                yield from ((f"{label}.{name}", _Global(vars(value), name)) for name in names)
        elif isinstance(value, GENERATOR_TYPES):
            if value not in self.generators and not isinstance(value, random.SystemRandom):
                self.generators.append(value)
        elif isinstance(value, type):
            if _is_user_class(value):
                self._targets.append((value.__name__, value))
                for key, item in vars(value).items():
                    if callable(item) or not key.startswith("__"):
                        yield f"{value.__name__}.{key}", item
                yield from (("", base) for base in value.__bases__)
        elif isinstance(value, types.FunctionType) and _is_user_module(value.__module__):
            yield from _get_function_references(value)
        elif isinstance(value, (_Global, types.CellType, dict, list, set, deque)):
            self._targets.append((label, value))
            contents = _copy_contents(value)
            items = contents.values() if isinstance(contents, dict) else contents
            yield from ((label, item) for item in items if type(item) not in _SCALAR_TYPES)
        elif isinstance(value, tuple):
            yield from ((label, item) for item in value if type(item) not in _SCALAR_TYPES)
        elif isinstance(value, np.ndarray):
            if value.flags.writeable and not isinstance(value, np.memmap):
                self._targets.append((label, value))
        elif isinstance(value, Iterator) and not _is_user_class(type(value)):
            if not isinstance(value, io.IOBase):
                self._iterator_labels.append(label)
            if isinstance(value, types.GeneratorType) and value.gi_frame:
                yield label, tuple(value.gi_frame.f_locals.values())
        elif _is_pandas_table(value):
            self._targets.append((label, value))
        elif _is_user_class(type(value)) or is_library_code(type(value)):
            label = label or type(value).__name__
            self._targets.append((label, value))
            yield from ((f"{label}.{key}", item) for key, item in _copy_contents(value).items())
            yield "", type(value)
        elif isinstance(value, types.SimpleNamespace):
            yield label, vars(value)
        else:
            default = ("__wrapped__",) if callable(value) else ()
            for name in _WRAPPER_ATTRIBUTES.get(type(value), default):
                yield label, getattr(value, name, None)


def _is_user_module(name: str | None) -> bool:
    # Under `python -m TOOL`, the file of __main__ is the tool's, but user code still has that name.
    module = None if name == "__main__" else sys.modules.get(name or "")
    path = getattr(module, "__file__", None) or ""
    package = (name or "").partition(".")[0]
    is_library = package in sys.stdlib_module_names or package == "bandit_lib"
    return not (is_library or "-packages" in path)


def _is_user_class(cls: type) -> bool:
    if cls.__module__ == "builtins":  # so is a class that exec defines without a __name__
        return not cls.__flags__ & _IMMUTABLE_TYPE_FLAG
    return _is_user_module(cls.__module__)


def _is_pandas_table(value: object) -> bool:
    return str(type(value).__module__).startswith("pandas") and hasattr(value, "iloc")


def _get_function_references(function: types.FunctionType) -> Iterator[tuple[str, Any]]:
    codes = [function.__code__]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
        yield from ((name, _Global(function.__globals__, name)) for name in code.co_names)
    yield from zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    yield f"a default of {function.__qualname__}", (function.__defaults__, function.__kwdefaults__)
    yield f"an attribute of {function.__name__}", vars(function)


def _copy_contents(target: Any) -> Any:
    """Return a shallow copy of the contents of a container, variable, class or instance."""
    if isinstance(target, _Global):
        return [dict.get(target.namespace, target.name, _MISSING)]
    if isinstance(target, types.CellType):
        return [] if target == types.CellType() else [target.cell_contents]
    if isinstance(target, np.ndarray):
        return np.array(target)
    if _is_pandas_table(target):
        return target.copy()
    if isinstance(target, dict):
        return dict(target)
    if isinstance(target, (list, set, deque)):
        return list(target)
    attributes = dict(getattr(target, "__dict__", {}))
    if not isinstance(target, type):
        for name, member in chain.from_iterable(vars(cls).items() for cls in type(target).__mro__):
            if isinstance(member, types.MemberDescriptorType) and hasattr(target, name):
                attributes[name] = getattr(target, name)
    return {name: value for name, value in attributes.items() if not name.startswith("__")}


def _is_unchanged(target: Any, saved: Any) -> bool:
    if isinstance(target, np.ndarray):
        return bool(np.asarray(target).tobytes() == saved.tobytes())
    if _is_pandas_table(target):
        return bool(target.equals(saved))
    current = _copy_contents(target)
    if isinstance(saved, dict):
        current, saved = [*current, *current.values()], [*saved, *saved.values()]
    return len(current) == len(saved) and all(map(operator.is_, current, saved, strict=True))


def _restore_contents(target: Any, saved: Any) -> None:
    if isinstance(target, _Global):
        target.namespace[target.name] = saved[0]
        if saved[0] is _MISSING:
            del target.namespace[target.name]
    elif isinstance(target, types.CellType):
        if saved:
            target.cell_contents = saved[0]
    elif isinstance(target, np.ndarray):
        target[...] = saved
    elif _is_pandas_table(target):
        target.__init__(saved.copy())  # in place, even if rows were added
    elif isinstance(target, (dict, set, list, deque)):
        target.clear()
        (target.update if isinstance(target, (dict, set)) else target.extend)(saved)
    else:
        base: Any = type if isinstance(target, type) else object  # frozen dataclasses too
        for name in _copy_contents(target).keys() - saved.keys():
            base.__delattr__(target, name)
        for name, value in saved.items():
            base.__setattr__(target, name, value)
