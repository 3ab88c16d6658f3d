"""A chart's description, which matplotlib renders in a notebook and JavaScript in the page."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .._validation import format_argument_error, set_frozen_fields, validate_iterable
from .layout import ChartDescription
from .panels import Panel

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, init=False, repr=False)
class Chart(ChartDescription):
    """Panels, two to a row, under one legend. A notebook draws a chart that ends a cell.

    Args:
        panels: One panel or several.
        caption: What the figure is, for below it. Like a label, it may have formulas.
        alt: What it shows, for a reader who cannot see it.
        summary: A sentence that states the result. Explorers announce it after each move.
        working: Lines of plain text for under the picture, such as one step's arithmetic.
    """

    def __init__(
        self,
        panels: Panel | Sequence[Panel],
        *,
        caption: str = "",
        alt: str = "",
        summary: str = "",
        working: Sequence[str] = (),
    ) -> None:
        panel_tuple = tuple(panels) if isinstance(panels, Sequence) else (panels,)
        if not panel_tuple or not all(isinstance(panel, Panel) for panel in panel_tuple):
            raise TypeError(format_argument_error("panels", "a Panel or a list of them", panels))
        if isinstance(working, str):
            working = working.splitlines()
        lines = validate_iterable("working", "a list of lines of text", working)
        texts = {"caption": str(caption), "alt": str(alt), "summary": str(summary)}
        set_frozen_fields(self, panels=panel_tuple, working=tuple(map(str, lines)), **texts)

    def __repr__(self) -> str:
        axis_labels = "; ".join(f"{panel.y_label} against {panel.x_label}" for panel in self.panels)
        return f"Chart({axis_labels})"

    def figure(self) -> "Figure":
        """Return the chart as a matplotlib figure that ``pyplot.show()`` will open."""
        from matplotlib import pyplot

        from .drawing import draw_chart

        return draw_chart(self, pyplot.figure())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the chart to ``path``, in the format that its extension names."""
        from .drawing import draw_chart

        draw_chart(self).savefig(path, dpi=200)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        from .drawing import render_html

        return {"text/html": render_html(self), "text/plain": repr(self)}
