"""Explorers: a function from settings to a chart, with ipywidgets controls."""

import html
import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any

import ipywidgets as widgets

from .._validation import format_argument_error
from ..plotting.charts import Chart
from ..plotting.drawing import DISPLAY_WIDTH_PX, render_html
from .buttons import create_buttons
from .controls import Presses, describe_control


class Explorer:
    """A chart that is redrawn when a control moves. It shows itself when it ends a cell.

    Args:
        function: Takes each control's value by name and returns a :class:`Chart`. If it also
            takes ``seed``, the explorer gets a "New sample" button that raises the seed by one.
            If it takes ``rough=False``, the page first asks it for a quick preview from fewer
            runs, with ``rough=True``. A notebook never does.
        controls: ipywidgets sliders (linear, integer, logarithmic), dropdowns and checkboxes,
            :class:`Presses` and :class:`Stepper`.

    Attributes:
        chart: The current chart.
        seed: The seed that it was drawn with.
    """

    def __init__(self, function: Callable[..., Chart], /, **controls: widgets.Widget) -> None:
        self.control_descriptions = {
            name: describe_control(name, widget) for name, widget in controls.items()
        }
        self.sample_control_names: list[str] = []  # the controls that a new sample resets
        for name, control in controls.items():
            control.description = control.description or name
            if isinstance(control, Presses):
                self.sample_control_names += [name, *control.spoilers]
        if "seed" in controls:
            raise ValueError("seed cannot be a control: the New sample button sets it")
        self.function, self.controls, self.seed = function, controls, 0
        parameters = inspect.signature(function).parameters
        self.is_random = "seed" in parameters
        self.has_rough = "rough" in parameters and "rough" not in controls
        if unknown := sorted(set(self.sample_control_names) - controls.keys()):
            raise ValueError(format_argument_error("each spoiler", "a control's name", unknown[0]))
        self._defaults = {name: control.value for name, control in controls.items()}
        self._is_paused = False
        self.chart = self.compute_chart()
        for control in controls.values():
            control.observe(self._redraw, "value")

    def __repr__(self) -> str:
        return f"Explorer({', '.join(self.controls)})"

    @cached_property
    def widget(self) -> widgets.VBox:
        """The controls, the buttons and the image, as one ipywidget."""
        self._image, self._alert = widgets.HTML(render_html(self.chart)), widgets.HTML()
        for control in self.controls.values():
            if not isinstance(control, widgets.Box):
                control.style.description_width = "initial"
                control.layout.width = f"{DISPLAY_WIDTH_PX // 2 - 10}px"
        callbacks = {"New sample": self.new_sample} if self.is_random else {}
        row = widgets.HBox(list(create_buttons(callbacks | {"Reset": self.reset}).values()))
        layout = {"flex_flow": "row wrap", "max_width": f"{DISPLAY_WIDTH_PX}px"}
        controls = widgets.Box(list(self.controls.values()), layout=layout)
        return widgets.VBox([controls, row, self._alert, self._image])

    def new_sample(self) -> None:
        """Redraw with the next seed, and reset any :class:`Presses` and their spoilers."""
        values = {name: self._defaults[name] for name in self.sample_control_names}
        self._apply_settings(self.seed + 1, values)

    def reset(self) -> None:
        """Restore the default settings and seed 0."""
        self._apply_settings(0, self._defaults)

    def _apply_settings(self, seed: int, values: dict[str, Any]) -> None:
        self.seed, self._is_paused = seed, True
        try:
            for name, value in values.items():
                self.controls[name].value = value
        finally:
            self._is_paused = False
        self._redraw()

    def compute_chart(self, **changes: Any) -> Chart:
        """Return the chart for the current settings overridden by ``changes``. No control moves."""
        settings = {name: control.value for name, control in self.controls.items()}
        settings |= {"seed": self.seed} if self.is_random else {}
        chart = self.function(**settings | changes)
        if not isinstance(chart, Chart):
            name = "what an explorer's function returns"
            raise TypeError(format_argument_error(name, "a Chart", chart))
        return chart

    def _redraw(self, _: object = None) -> None:
        if self._is_paused:
            return
        self.widget  # noqa: B018  (creates _image and _alert)
        try:
            self.chart = self.compute_chart()
            self._image.value, self._alert.value = render_html(self.chart), ""
        except Exception as error:
            # Jupyter sends a callback's traceback to a log that few readers open.
            message = html.escape(f"{type(error).__name__}: {error}")
            self._alert.value = f'<p role="alert">No picture for these settings. {message}</p>'
            raise

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        # The HTML is for viewers that have no kernel.
        fallback = {"text/html": self.widget.children[-1].value, "text/plain": repr(self)}
        return {**self.widget._repr_mimebundle_(), **fallback}
