"""An explorer's controls: the two that ipywidgets lacks, and a plain description of any of them.

To add a control, write a case in :func:`describe_control` and an entry in ``controls.js``.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import getitem
from typing import Any

import ipywidgets as widgets
import traitlets

from .._validation import format_argument_error, validate_integer
from ..plotting.series import PlainData

CONTROL_TYPES = ("slider", "dropdown", "checkbox", "presses", "stepper")


def _create_narrow_buttons(labels: Sequence[str]) -> list[widgets.Button]:
    return [widgets.Button(description=label, layout={"width": "5em"}) for label in labels]


class Presses(widgets.HBox, widgets.ValueWidget):  # type: ignore[misc]
    """A row of buttons whose value is the presses so far: a tuple of button indices, from 0.

    Args:
        labels: The buttons' names.
        limit: How many presses are allowed.
        description: What the row is for.
        example: The presses to show in a static image, such as the PDF's.
        spoilers: Names of other controls that reveal the answer. New sample resets them.
    """

    value = traitlets.Tuple()

    def __init__(
        self,
        labels: Sequence[str],
        *,
        limit: int,
        description: str = "",
        example: Sequence[int] | None = None,
        spoilers: Sequence[str] = (),
    ) -> None:
        self.example, self.spoilers = example, tuple(spoilers)
        self.labels, self.description = tuple(labels), description
        self.limit = validate_integer("limit", limit, 1, 1000)
        self.buttons = _create_narrow_buttons(self.labels)
        super().__init__([widgets.Label(description), *self.buttons])
        for button in self.buttons:
            button.on_click(self._record_press)

    def _record_press(self, button: widgets.Button) -> None:
        if len(self.value) < self.limit:
            self.value += (self.buttons.index(button),)

    @traitlets.observe("value")
    def _disable_at_limit(self, _: object) -> None:
        for button in self.buttons:
            button.disabled = len(self.value) >= self.limit


class Stepper(widgets.HBox, widgets.ValueWidget):  # type: ignore[misc]
    """Back and Next, with a slider between them. Its value goes from 0 to ``limit``.

    A static image, such as the PDF's, shows the last step.

    Args:
        limit: The last step.
        description: What is counted.
    """

    value = traitlets.Int()

    def __init__(self, limit: int, description: str = "Step") -> None:
        self.limit = validate_integer("limit", limit, 1, 10_000)
        self.description = description
        self.back, self.next = _create_narrow_buttons(["Back", "Next"])
        slider = widgets.IntSlider(max=self.limit)
        super().__init__([widgets.Label(description), self.back, slider, self.next])
        traitlets.link((self, "value"), (slider, "value"))
        self.back.on_click(lambda _: self.set_trait("value", self.value - 1))
        self.next.on_click(lambda _: self.set_trait("value", self.value + 1))

    @traitlets.validate("value")
    def _clamp_value(self, proposal: Any) -> int:
        return min(max(0, int(proposal.value)), self.limit)


@dataclass(frozen=True)
class Control:
    """A control without its widget, for the page and for tests.

    Attributes:
        spec: Its ``kind``, its ``value``, and that kind's parameters, all JSON-serialisable.
        convert_value: Converts such a value to the argument of the explorer's function.
        extremes: Values that span its range, from the lowest to the highest.
        print_value: The value for a static image, or None to use the default.
    """

    spec: PlainData
    convert_value: Callable[[Any], Any]
    extremes: Sequence[Any]
    print_value: Any = None


def describe_control(name: str, widget: Any) -> Control:
    """Describe ``widget``, or raise a TypeError that names ``name`` if it is unsupported."""
    match widget:
        case Presses(labels=labels, limit=limit):
            spec = {"kind": "presses", "options": labels, "limit": limit, "value": widget.value}
            extremes = [[0], [press % len(labels) for press in range(limit)], [0] * limit]
            return Control(spec | {"spoilers": widget.spoilers}, tuple, extremes, widget.example)
        case Stepper(limit=limit):
            spec = {"kind": "stepper", "min": 0, "max": limit, "step": 1, "value": widget.value}
            return Control(spec, int, [0, 1, limit], limit)
        case widgets.Checkbox():
            return Control({"kind": "checkbox", "value": widget.value}, bool, [False, True])
        case widgets.Dropdown():
            option_labels, values = _read_options(widget)
            spec = {"kind": "dropdown", "options": option_labels, "value": widget.index}
            return Control(spec, partial(getitem, values), list(range(len(values))))
        case widgets.FloatSlider() | widgets.IntSlider() | widgets.FloatLogSlider():
            spec = {key: getattr(widget, key) for key in ("value", "min", "max", "step")}
            base = getattr(widget, "base", None)
            extremes = [base**bound if base else bound for bound in (widget.min, widget.max)]
            convert = int if isinstance(widget, widgets.IntSlider) else float
            return Control(spec | {"kind": "slider", "base": base}, convert, extremes)
    allowed = "an ipywidgets slider, dropdown or checkbox, a Presses or a Stepper"
    raise TypeError(format_argument_error(name, allowed, widget))


def _read_options(dropdown: widgets.Dropdown) -> tuple[list[str], list[Any]]:
    """Return the labels and values of any form of ``options``, by selecting each in a copy."""
    copy, labels, values = widgets.Dropdown(options=dropdown.options), [], []
    for copy.index in range(len(dropdown.options)):
        labels.append(copy.label)
        values.append(copy.value)
    copy.close()
    return labels, values
