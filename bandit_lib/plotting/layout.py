"""Resolve a chart's colours, limits and legend, and downsample it, once for both renderers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._validation import format_argument_error
from ..colours import COLOUR_CYCLE, COLOURS
from .downsampling import downsample_shape
from .labels import split_label
from .panels import Panel
from .series import SHAPES, Level, Series
from .series import PlainData as PlainData


@dataclass(frozen=True)
class ChartDescription:
    """The data of a :class:`Chart`, without the methods that import the renderer."""

    panels: tuple[Panel, ...]
    caption: str
    alt: str
    summary: str
    working: tuple[str, ...]


def resolve_layout(chart: ChartDescription) -> PlainData:
    """Return ``chart`` as dictionaries, lists, strings and arrays, with every default resolved.

    The page's scripts read these keys. A panel's shapes are under ``"marks"``. Raises ValueError
    if a series returns a shape whose kind is not in ``SHAPES``.
    """
    colour_by_label: dict[str, str] = {}
    panels = [_resolve_panel(panel, colour_by_label) for panel in chart.panels]
    legend = {
        shape["label"]: {key: shape[key] for key in ("kind", "label", "colour", "style")}
        for panel in panels
        for shape in panel["marks"]
        if shape["label"]
    }
    labels = [chart.caption, chart.summary, *legend]
    for panel in panels:
        labels += [panel["x"]["label"], panel["y"]["label"], *dict(panel["x"]["ticks"]).values()]
    return {
        "panels": panels,
        "labelParts": [[label, split_label(label)] for label in labels if "$" in label],
        "legend": [entry | {"swatch": SHAPES[entry["kind"]]} for entry in legend.values()],
        "alt": chart.alt or repr(chart),
        "caption": chart.caption,
        "summary": chart.summary,
        "working": list(chart.working),
    }


def _resolve_panel(panel: Panel, colour_by_label: dict[str, str]) -> PlainData:
    shapes = [shape for series in panel.marks for shape in _resolve_shapes(series, colour_by_label)]
    x_margin = 0.03 if any(shape["kind"] in ("points", "bars") for shape in shapes) else 0
    x_limits = panel.x_limits or _fit_limits(_iterate_x_values(shapes), panel.log_x, x_margin)
    y_limits = panel.y_limits or (
        (0, 1.02) if panel.percent else _fit_limits(_iterate_y_values(shapes), panel.log_y, 0.05)
    )
    x_axis = _describe_axis(panel.x_label, x_limits, panel.log_x)
    x_axis["ticks"] = [[float(x), str(label)] for x, label in (panel.x_ticks or {}).items()]
    y_axis = _describe_axis(panel.y_label, y_limits, panel.log_y) | {"percent": bool(panel.percent)}
    shapes = [downsample_shape(shape, x_axis, y_axis) for shape in shapes]
    return {"marks": shapes, "x": x_axis, "y": y_axis}


def _describe_axis(label: str, limits: tuple[float, float], is_log: bool) -> PlainData:
    return {"label": str(label), "limits": list(map(float, limits)), "log": bool(is_log)}


def _resolve_shapes(series: Series | Level, colour_by_label: dict[str, str]) -> Iterator[PlainData]:
    next_colour = COLOUR_CYCLE[len(colour_by_label) % len(COLOUR_CYCLE)]
    colour = series.colour or colour_by_label.setdefault(series.label, next_colour)
    appearance = {"label": series.label, "style": series.style, "colour": COLOURS[colour]}
    for shape in series.shapes():
        if shape["kind"] not in SHAPES:
            allowed = f"one of {', '.join(SHAPES)}"
            raise ValueError(format_argument_error("a shape's kind", allowed, shape["kind"]))
        array_keys = shape.keys() & {"x", "y", "low", "high"}
        yield appearance | shape | {key: np.asarray(shape[key], np.float64) for key in array_keys}


def _iterate_x_values(shapes: list[PlainData]) -> Iterator[ArrayLike]:
    for shape in shapes:
        if "x" in shape:
            yield shape["x"]
        if "width" in shape:
            yield from (shape["x"] + side * shape["width"] for side in (-0.5, 0.5))
        if "at" in shape and shape["vertical"]:
            yield [shape["at"]]


def _iterate_y_values(shapes: list[PlainData]) -> Iterator[ArrayLike]:
    for shape in shapes:
        yield from (shape[key] for key in ("y", "low", "high") if key in shape)
        if shape["kind"] == "bars":
            yield [0.0]
        if "at" in shape and not shape["vertical"]:
            yield [shape["at"]]


def _fit_limits(arrays: Iterable[ArrayLike], is_log: bool, margin: float) -> tuple[float, float]:
    """Return limits that cover ``arrays``, padded by the fraction ``margin`` of their range."""
    extrema = []
    for array in map(np.asarray, arrays):  # not concatenated, since each may be very long
        if len(visible := array[np.isfinite(array) & (array > (0 if is_log else -np.inf))]):
            extrema += [visible.min(), visible.max()]
    values = np.log10(extrema) if is_log else np.array(extrema)
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    padding = margin * (high - low) if high > low else max(0.5, 1e-6 * abs(low))
    if not is_log and 0 < low < 0.03 * high:  # steps start at 1, but their axis reads better from 0
        low = 0.0
    limits = (low - padding if low or is_log else 0.0), high + padding
    return (10 ** limits[0], 10 ** limits[1]) if is_log else limits
