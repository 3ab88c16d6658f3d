"""Copy values between cells. Unlike ``copy.deepcopy``, this copies the state of functions too."""

import functools
import io
import pickle
import sys
import zlib
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from bandit_lib.simulation.adapters.generators import GLOBAL_GENERATORS

MEMOISED_FUNCTION_TYPE = type(functools.cache(len))
FUNCTION_STATE = ("__defaults__", "__kwdefaults__", "__qualname__", "__module__", "__doc__")


def copy_value[T](value: T, *, share_memoised: bool = False) -> T:
    """Return a deep copy of ``value``, whose functions keep their globals.

    With ``share_memoised``, a ``functools.cache`` function is shared with its cache.
    Raises whatever pickling raises, as for a generator or a class that a cell defines.
    """
    pickler = _Pickler(value, share_memoised)
    buffers = [bytearray(buffer.raw()) for buffer in pickler.buffers]

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if (module, name) == (__name__, _SharedReference.__name__):
                return pickler.shared.__getitem__
            return super().find_class(module, name)

    duplicate: T = Unpickler(io.BytesIO(pickler.file.getvalue()), buffers=buffers).load()
    return duplicate


def compute_checksum(value: object) -> list[int] | None:
    """Return a checksum of the state of ``value``, or None if it cannot be copied."""
    try:
        pickler = _Pickler(value, share_memoised=False)
    except Exception:  # __reduce__ may raise anything
        return None
    parts = [pickler.file.getbuffer(), *(buffer.raw() for buffer in pickler.buffers)]
    return [zlib.crc32(part) for part in parts]


class _SharedReference(NamedTuple):
    """Marks an object that the copy refers to."""

    value: object


class _Pickler(pickle.Pickler):
    """Pickles the cells' functions by value, and modules and their code by identity."""

    def __init__(self, value: object, share_memoised: bool) -> None:
        self.file, self._share_memoised = io.BytesIO(), share_memoised
        self.buffers: list[pickle.PickleBuffer] = []
        self.shared: list[object] = []
        super().__init__(self.file, 5, buffer_callback=self.buffers.append)
        self.dump(value)

    def reducer_override(self, value: Any) -> Any:
        if value is _SharedReference:
            return NotImplemented
        if isinstance(value, _SharedReference) or self._is_shared(value):
            self.shared.append(value.value if isinstance(value, _SharedReference) else value)
            return _SharedReference, (len(self.shared) - 1,)
        if isinstance(value, type | MEMOISED_FUNCTION_TYPE):
            raise pickle.PicklingError(f"{value.__name__} has state that cannot be copied")
        if isinstance(value, CellType):
            return CellType, (), (None, {"cell_contents": value.cell_contents})
        if isinstance(value, FunctionType):
            scope = _SharedReference(value.__globals__)
            state = {name: getattr(value, name) for name in FUNCTION_STATE}
            arguments = value.__code__, scope, value.__name__, None, value.__closure__
            return FunctionType, arguments, (vars(value), state)
        return NotImplemented

    def _is_shared(self, value: Any) -> bool:
        if isinstance(value, FunctionType | MEMOISED_FUNCTION_TYPE):
            module = value.__module__ != "__main__" and sys.modules.get(value.__module__)
            if getattr(module, value.__name__, None) is value:
                return True
        if isinstance(value, FunctionType):
            return value.__globals__.get("__name__") != "__main__" and not value.__closure__
        if isinstance(value, type):
            return value.__module__ != "__main__"
        return (
            isinstance(value, ModuleType | CodeType)
            or (self._share_memoised and isinstance(value, MEMOISED_FUNCTION_TYPE))
            # `from random import random` binds a method of one, which `seed` must still reach.
            or any(value is generator for generator in GLOBAL_GENERATORS.values())
        )
