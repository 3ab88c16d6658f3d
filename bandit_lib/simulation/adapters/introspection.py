"""Classify the objects that a user passes."""

from functools import partial
from typing import Any


def is_library_code(code: object) -> bool:
    """Return whether a class or function was defined in this library."""
    return str(getattr(code, "__module__", "")).partition(".")[0] == "bandit_lib"


def get_added_names(subclass: type) -> set[str]:
    """Return the attribute names that classes outside this library add or override."""
    bases = (base for base in subclass.__mro__[:-1] if not is_library_code(base))
    names = {name for base in bases for name in vars(base)}
    return {name for name in names if name == "__call__" or not name.startswith("__")}


def is_built_in(value: object, expected_type: Any) -> bool:
    """Return whether ``value`` is an ``expected_type`` with no behaviour added or overridden."""
    return isinstance(value, expected_type) and not get_added_names(type(value))


def is_vectorised(code: object) -> bool:
    """Return whether ``code``, or the callable inside a ``partial``, takes all runs at once."""
    if isinstance(code, partial) and is_vectorised(code.func):
        return True
    return bool(getattr(code, "vectorised", False))


def reject_ignored_methods(subclass: type, names: set[str], advice: str) -> None:
    """Raise TypeError if a subclass of a built-in class defines one of ``names``."""
    if ignored := sorted(names & get_added_names(subclass)):
        base = next(filter(is_library_code, subclass.__mro__))
        raise TypeError(
            f"{subclass.__name__} defines {' and '.join(ignored)}, which a simulation never uses "
            f"in a subclass of {base.__name__}. {advice}"
        )
