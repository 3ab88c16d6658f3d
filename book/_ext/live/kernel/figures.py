"""Build the output records of charts and explorers."""

import base64
import math
from typing import Any

import numpy as np

from bandit_lib import Chart
from bandit_lib.plotting.layout import PlainData, resolve_layout


def build_figure_record(chart: Chart, print_chart: Chart | None = None) -> PlainData:
    """Return the layout of ``chart``, and a PNG of it or of ``print_chart`` as a fallback."""
    from bandit_lib.plotting.drawing import render_png

    record = {"kind": "chart", "chart": _round_series(resolve_layout(chart))}
    if print_chart:
        text_fields = ("alt", "caption", "summary", "working")
        record["on_paper"] = {name: getattr(print_chart, name) for name in text_fields}
    if not (chart.alt and chart.caption):
        return record | {"error": "shows a chart that lacks a caption or an alt text"}
    return record | {"png": base64.b64encode(render_png(print_chart or chart)).decode()}


def build_explorer_record(explorer: Any) -> PlainData:
    """Return the controls of ``explorer``, and its chart at their defaults."""
    controls, print_settings = [], {}
    for name, control in explorer.control_descriptions.items():
        label = explorer.controls[name].description
        controls.append({"name": name, "label": label, "extremes": control.extremes} | control.spec)
        if control.print_value is not None:
            print_settings[name] = control.convert_value(control.print_value)
    print_chart = explorer.compute_chart(**print_settings) if print_settings else None
    return build_figure_record(explorer.chart, print_chart) | {
        "kind": "explorer",
        "name": getattr(explorer.function, "__name__", "").strip("<>") or "explorer",
        "controls": controls,
        "random": explorer.is_random,
        "rough": explorer.has_rough,
        "of_one_sample": explorer.sample_control_names,
    }


def _round_series(chart: PlainData) -> PlainData:
    """Convert the arrays of ``chart`` to lists, rounded to the precision of a screen."""
    for panel in chart["panels"]:
        for series in panel["marks"]:
            for key, values in series.items():
                if isinstance(values, np.ndarray):
                    low, high = panel["x" if key == "x" else "y"]["limits"]
                    offset = math.log10(max(abs(low), abs(high)) / (high - low))
                    digits = (6 if key == "x" else 4) + max(0, round(offset))
                    series[key] = [_round_number(value, digits) for value in values.tolist()]
    return chart


def _round_number(value: float, digits: int) -> float | None:
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 1e15 else float(f"{value:.{digits}g}")
