"""Deep copies of user code. Unlike ``copy.deepcopy``, they include closures and defaults."""

import io
import pickle
import random
from collections.abc import Iterable, Iterator
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, cast

import numpy as np

GENERATOR_TYPES = (np.random.Generator, np.random.RandomState, random.Random)
MAX_COPIED_BYTES = 200_000_000
MIN_TABLE_SIZE = 100
_ALWAYS_COPIED_TYPES = (int, float, str, bytes, CellType, MethodType, pickle.PickleBuffer)
_PICKLE_ERRORS = (TypeError, ValueError, AttributeError, RuntimeError, pickle.PickleError)


class Copier:
    """Makes copies of ``value`` as it was when the copier was created.

    The copies share classes, modules, globals and resources such as files and locks. They also
    share large tables, if ``count`` copies would otherwise exceed ``MAX_COPIED_BYTES``.

    Args:
        name: The argument's name, for errors.
        value: The object to copy.
        count: How many copies will exist at once.
        shared_generators: The random generators that are not copied. The default is all of
            them, because copies of a generator would draw equal numbers.

    Raises:
        TypeError: If ``value`` cannot be copied.
    """

    def __init__(
        self, name: str, value: Any, count: int = 1, shared_generators: Iterable[Any] | None = None
    ) -> None:
        self._error_prefix = f"{name} must be an object that can be copied for each run; but"
        try:
            for shares_tables in (False, True):
                buffer = io.BytesIO()
                pickler = _Pickler(buffer, shared_generators, shares_tables)
                pickler.dump(value)
                if buffer.tell() * (count - 1) <= MAX_COPIED_BYTES:
                    break
            else:
                raise ValueError(f"{count:,} copies would exceed {MAX_COPIED_BYTES:,} bytes")
        except _PICKLE_ERRORS as error:
            raise TypeError(f"{self._error_prefix} {error}") from None
        self.serialised, self._shared = buffer.getvalue(), pickler.shared

    def copy(self) -> Any:
        """Return a new copy."""
        unpickler = pickle.Unpickler(io.BytesIO(self.serialised))
        unpickler.persistent_load = self._shared.__getitem__  # type: ignore[method-assign]
        try:
            return unpickler.load()
        except _PICKLE_ERRORS as error:
            raise TypeError(f"{self._error_prefix} {error}") from None


def copy_user_code[T](name: str, value: T) -> T:
    """Return one copy of ``value``. See :class:`Copier`."""
    return cast(T, Copier(name, value).copy())


class _Pickler(pickle.Pickler):
    """Pickles closures by value, and shared objects by their key in ``shared``."""

    def __init__(
        self, buffer: io.BytesIO, shared_generators: Iterable[Any] | None, shares_tables: bool
    ) -> None:
        super().__init__(buffer)
        self.shared = {id(generator): generator for generator in shared_generators or ()}
        self._shares_generators, self._shares_tables = shared_generators is None, shares_tables

    def persistent_id(self, value: Any) -> int | None:
        if id(value) in self.shared or self._is_shared(value):
            self.shared[id(value)] = value
            return id(value)
        return None

    def _is_shared(self, value: Any) -> bool:
        if value is None or isinstance(value, _ALWAYS_COPIED_TYPES):
            return False
        if isinstance(value, (np.ndarray, list, tuple, dict, set)):
            size = value.size if isinstance(value, np.ndarray) else len(value)
            return self._shares_tables and size >= MIN_TABLE_SIZE
        if isinstance(value, FunctionType):
            return not (value.__closure__ or value.__defaults__ or value.__kwdefaults__)
        if isinstance(value, GENERATOR_TYPES):
            return self._shares_generators
        is_sentinel, is_cache = type(value) is object, hasattr(type(value), "cache_info")
        if is_sentinel or is_cache or isinstance(value, (type, ModuleType, CodeType, io.IOBase)):
            return True
        try:
            value.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
        except _PICKLE_ERRORS:
            return not isinstance(value, Iterator)  # an iterator's position is state
        return False

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CellType):
            if value == CellType():
                return CellType, ()
            return CellType, (), (None, {"cell_contents": value.cell_contents})
        if isinstance(value, MethodType) and isinstance(value.__func__, FunctionType):
            return MethodType, (value.__func__, value.__self__)
        if not isinstance(value, FunctionType):
            return NotImplemented
        self.shared[id(value.__globals__)] = value.__globals__
        arguments = value.__code__, value.__globals__, None, value.__defaults__, value.__closure__
        return FunctionType, arguments, (vars(value), {"__kwdefaults__": value.__kwdefaults__})
