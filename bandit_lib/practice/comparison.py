"""Compare answers: exact values up to rounding error, simulated ones up to sampling error."""

import contextlib
import math
import traceback
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

RELATIVE_TOLERANCE = 1e-7  # far above float64's rounding error, far below a mistake's effect
STANDARD_ERRORS = 4  # a true claim then fails about once in 16,000 samples
MAX_ARRAY_SIZE = 100_000


def convert_to_builtin(value: Any) -> Any:
    """Return ``value`` with a numpy scalar as a Python one, and a tuple or array as a list."""
    if isinstance(value, np.ndarray | np.generic):
        is_small = value.size <= MAX_ARRAY_SIZE
        return value.tolist() if is_small else f"an array of shape {value.shape}"
    return list(value) if isinstance(value, tuple) else value


def same(actual: Any, expected: Any, rounding: float = RELATIVE_TOLERANCE) -> bool:
    """Return whether ``actual`` equals ``expected`` within the relative tolerance ``rounding``.

    Lists, tuples and arrays are interchangeable.

    >>> same(np.array([0.1 + 0.2, 1]), (0.3, 1.0)), same(0.333, 1 / 3)
    (True, False)
    """
    actual, expected = convert_to_builtin(actual), convert_to_builtin(expected)
    if isinstance(expected, list):
        if not isinstance(actual, list) or len(actual) != len(expected):
            return False
        return all(same(*pair, rounding) for pair in zip(actual, expected, strict=True))
    if isinstance(expected, Real) and isinstance(actual, Real):
        return math.isclose(actual, expected, rel_tol=rounding, abs_tol=rounding / 100)
    return type(actual) is type(expected) and bool(actual == expected)


def near(average: Any, value: ArrayLike, rounding: float = 0.0) -> bool:
    """Return whether an Average or Curve is within ``rounding`` + 4 stderr of ``value``."""
    tolerance = STANDARD_ERRORS * average.stderr + rounding
    return bool(np.all(np.abs(average.mean - np.asarray(value)) <= tolerance))


def above(average: Any, level: ArrayLike = 0.0) -> bool:
    """Return whether an Average, or all of a Curve, is over 4 stderr above ``level``."""
    return bool(np.all(average.mean - STANDARD_ERRORS * average.stderr > np.asarray(level)))


def share_near(hits: ArrayLike, probability: float) -> bool:
    """Return whether the mean of independent ``hits`` is within 4 stderr of ``probability``."""
    stderr = math.sqrt(probability * (1 - probability) / np.size(hits))
    return bool(abs(np.mean(np.asarray(hits)) - probability) <= STANDARD_ERRORS * stderr)


class ClaimError(AssertionError):
    """A chapter's code no longer gives what its text says."""

    def _render_traceback_(self) -> list[str]:  # all that Jupyter shows
        return [str(self)]


@contextlib.contextmanager
def claims() -> Iterator[None]:
    """Wrap a chapter's assertions about its text, and re-raise a failure as a ClaimError."""
    try:
        yield
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[1]
        raise ClaimError(
            "The numbers in the text no longer apply. If you have changed the chapter's code, "
            "that is to be expected, and nothing is broken.\n"
            f"The first check to fail is on line {frame.lineno} of this cell: {frame.line}\n"
            f"{error!r}"
        ) from None
