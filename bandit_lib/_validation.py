"""Argument validation. A wrong type raises TypeError, and a wrong value ValueError."""

import inspect
import math
import reprlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]

MAX_MAGNITUDE = 1e100  # so that sums of squares cannot overflow
MAX_INITIAL_ESTIMATE = 1e12  # beyond this, an ordinary reward is lost in the rounding of R - Q
MAX_ARMS = 1_000_000
MAX_STEPS = 10_000_000


def format_argument_error(name: str, allowed: str, value: object, advice: str = "") -> str:
    """Return "{name} must be {allowed}; got {value}", followed by any ``advice``."""
    value = _unwrap_scalar(value)
    text = f"the class {value.__name__}" if isinstance(value, type) else reprlib.repr(value)
    text = text.replace("\n      ", "")  # an array stays on one line
    return f"{name} must be {allowed}; got {text}{advice and f'. {advice}'}"


def _unwrap_scalar(value: Any) -> Any:
    """Return a numpy scalar as a Python value, which is None if it is masked."""
    is_scalar = isinstance(value, np.ndarray | np.generic) and value.ndim == 0
    return value.tolist() if is_scalar else value


def _validate_real(name: str, allowed: str, value: object) -> Any:
    if not isinstance(value := _unwrap_scalar(value), Real):
        raise TypeError(format_argument_error(name, allowed, value))
    return value


def validate_number(
    name: str,
    value: object,
    low: float = -MAX_MAGNITUDE,
    high: float = MAX_MAGNITUDE,
    *,
    strict: bool = False,
) -> float:
    """Return ``value`` as a float in [low, high], or in (low, high] if ``strict``."""
    allowed = f"a number in {'(' if strict else '['}{low:g}, {high:g}]"
    real = _validate_real(name, allowed, value)
    if not low <= real <= high or (strict and real == low):
        raise ValueError(format_argument_error(name, allowed, real))
    return float(real)


def validate_initial_estimate(value: object) -> float:
    """Return an initial estimate as a float."""
    return validate_number("initial", value, -MAX_INITIAL_ESTIMATE, MAX_INITIAL_ESTIMATE)


def validate_integer(name: str, value: object, low: int, high: float = math.inf) -> int:
    """Return ``value`` as an int in [low, high]. A float such as 1e4 is accepted."""
    bounds = f"of at least {low}" if high == math.inf else f"from {low} to {high:,}"
    allowed = f"a whole number {bounds}"
    real = _validate_real(name, allowed, value)
    if isinstance(real, bool) or not low <= real <= high or real % 1 != 0:
        raise ValueError(format_argument_error(name, allowed, real))
    return int(real)


def validate_choice(name: str, value: object, choices: Iterable[str | None]) -> None:
    """Raise ValueError unless ``value`` is one of ``choices``. The message omits None."""
    if value not in (choices := tuple(choices)):
        *others, last = (repr(choice) for choice in choices if choice is not None)
        raise ValueError(format_argument_error(name, f"{', '.join(others)} or {last}", value))


def is_masked(values: Any, axes: int = 1) -> bool:
    """Return whether ``values``, an array or lists nested ``axes`` deep, has masked entries."""
    if axes > 1 and not hasattr(values, "__array__"):
        return any(is_masked(row, axes - 1) for row in values)
    return hasattr(values, "mask") and bool(np.ma.is_masked(values))


def validate_array(
    name: str, values: object, low: float = -MAX_MAGNITUDE, high: float = MAX_MAGNITUDE
) -> FloatArray:
    """Return ``values`` as a float array with at least one axis and entries in [low, high]."""
    try:
        array = np.asarray(values)
        if array.ndim == 0 or array.dtype.kind not in "biufO" or is_masked(values, array.ndim):
            raise TypeError
        array = array.astype(np.float64, copy=False)
    except TypeError, ValueError, OverflowError:
        allowed = "a list or array of real numbers, with rows of equal length and nothing masked"
        raise TypeError(format_argument_error(name, allowed, values)) from None
    if array.size and not (low <= array.min() and array.max() <= high):
        index = np.argwhere(~((array >= low) & (array <= high)))[0].tolist()
        validate_number(f"{name}{index}", array[tuple(index)], low, high)
    return array


def validate_vector(
    name: str, values: object, low: float = -MAX_MAGNITUDE, high: float = MAX_MAGNITUDE
) -> FloatArray:
    """Return ``values`` as a non-empty 1-D float array with entries in [low, high]."""
    array = validate_array(name, values, low, high)
    if array.ndim != 1 or not array.size:
        raise ValueError(format_argument_error(name, "a flat list of at least one number", values))
    return array


def validate_series(name: str, values: Any) -> FloatArray:
    """Return ``values`` as a float array of row series. A DataFrame of column series is invalid."""
    array, columns = validate_array(name, values), list(getattr(values, "columns", ()))
    if len(columns) == 1 or any(isinstance(column, str) for column in columns):
        raise ValueError(
            f"{name} must be a series to each row; got a table with the columns "
            f"{reprlib.repr(columns)}. Pick one as table[{columns[0]!r}], or pass "
            "table.to_numpy().T for a series from each column or table.to_numpy() from each row."
        )
    return array


def validate_groups(name: str, groups: Any) -> tuple[tuple[Any, ...], FloatArray, IntArray]:
    """Return the labels of ``{label: numbers}``, the concatenated numbers, and the group sizes."""
    allowed = "a dictionary of at least one label and its rewards"
    if not hasattr(groups, "items") or not len(groups):
        raise ValueError(format_argument_error(name, allowed, groups))
    labels, rows = zip(*groups.items(), strict=True)
    with suppress(TypeError, ValueError):
        arrays = [np.asarray(row) for row in rows]
        sizes = np.fromiter(map(len, arrays), np.intp)
        if sizes.all() and not is_masked(rows, 2):
            return labels, validate_vector(name, np.concatenate(arrays)), sizes
    for label, row in zip(labels, rows, strict=True):  # slower, but the error names the label
        validate_vector(f"{name}[{label!r}]", row)
    raise TypeError(format_argument_error(name, allowed, groups))


def validate_iterable(name: str, allowed: str, items: Any) -> list[Any]:
    """Return the iterable ``items`` as a list."""
    if not np.iterable(items):
        raise TypeError(format_argument_error(name, allowed, items))
    return list(items)


def validate_size(name: str, size: int, limit: int) -> None:
    """Raise ValueError if ``size`` exceeds ``limit``."""
    if size > limit:
        raise ValueError(f"{name} must be at most {limit:,}; got {size:,}")


def evaluate_schedule(
    name: str, schedule: Callable[[int], Any], first: int, last: int
) -> FloatArray:
    """Return schedule(first), ..., schedule(last), each validated to lie in [0, 1]."""
    values = np.empty(last - first + 1)
    for index, n in enumerate(range(first, last + 1)):
        try:
            value = schedule(n)
        except Exception as error:
            error.add_note(f"Raised by {name}({n}). It must take one whole number, from 1 up.")
            raise
        is_valid = type(value) is float and 0 <= value <= 1
        values[index] = value if is_valid else validate_number(f"{name}({n})", value, 0, 1)
    return values


def accepts_arguments(function: Any, argument_count: int) -> bool:
    """Return whether ``function`` can be called with that many positional arguments."""
    try:
        inspect.signature(function).bind(*range(argument_count))
    except TypeError:
        return False
    except ValueError:  # a compiled function need not have a signature
        pass
    return True


def set_frozen_fields(instance: object, **fields: object) -> None:
    """Set ``fields`` on the ``instance`` of a frozen dataclass."""
    for name, value in fields.items():
        object.__setattr__(instance, name, value)


def validate_field(instance: object, name: str, *bounds: float, strict: bool = False) -> None:
    """Apply :func:`validate_number` to the field ``name`` of a frozen dataclass, in place."""
    value = validate_number(name, getattr(instance, name), *bounds, strict=strict)
    object.__setattr__(instance, name, value)
