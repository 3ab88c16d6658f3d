"""Stubs of the ipywidgets and IPython names that notebooks import."""

import builtins
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from operator import getitem
from typing import Any

import bandit_lib

WIDGETS = ("Checkbox", "Dropdown", "FloatLogSlider", "FloatSlider", "IntSlider")
ARGUMENT_TYPES: dict[str, type] = {"Presses": tuple, "Checkbox": bool}
LIBRARY_CONTROLS = ("Presses", "Stepper")


class Control:
    """Records a control's arguments. The page's script renders the control."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        self.options = settings.get("options", ())
        keywords = settings | {"options": len(self.options)}  # the user may edit their values
        self.description = f"{type(self).__name__}{arguments}{keywords}"


class Explorer:
    """A function and its controls."""

    def __init__(self, function: Callable[..., Any], /, **controls: Control) -> None:
        self.function, self.controls = function, controls


@dataclass
class HTML:
    """A table or text to show."""

    data: str

    def _repr_html_(self) -> str:
        return self.data


def get_conversions(explorer: Any) -> dict[str, Callable[[Any], Any]]:
    """Return, by control of ``explorer``, a function from the page's value to the argument."""
    conversions: dict[str, Callable[[Any], Any]] = {"seed": int}
    for name, control in explorer.controls.items():
        if (kind := type(control).__name__) != "Dropdown":
            conversions[name] = ARGUMENT_TYPES.get(kind, float if kind.startswith("Float") else int)
        else:
            conversions[name] = partial(getitem, _list_option_values(control.options))
    return conversions


def _list_option_values(options: Any) -> list[Any]:
    if isinstance(options, Mapping):
        return list(options.values())
    has_labels = all(isinstance(option, list | tuple) and len(option) == 2 for option in options)
    return [option[1] if has_labels else option for option in options]


def describe_controls(explorer: Any) -> dict[str, str]:
    """Return the arguments of each control of ``explorer`` as text, to detect edits."""
    return {
        name: getattr(control, "description", "") for name, control in explorer.controls.items()
    }


def install_stub_modules(display: Callable[..., None]) -> None:
    """Register the stub modules, with ``display`` as IPython's function of that name."""
    controls = {kind: type(kind, (Control,), {}) for kind in (*WIDGETS, *LIBRARY_CONTROLS)}
    _install_module("ipywidgets", **{kind: controls[kind] for kind in WIDGETS})
    display_module = _install_module("IPython.display", HTML=HTML, display=display)
    _install_module("IPython", display=display_module)
    vars(bandit_lib).update({kind: controls[kind] for kind in LIBRARY_CONTROLS}, Explorer=Explorer)
    vars(builtins)["display"] = display


def _install_module(name: str, **contents: object) -> object:
    sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
    vars(sys.modules[name]).update(contents)
    return sys.modules[name]
