"""Serialise charts for the page's scripts."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bandit_lib import Chart
from bandit_lib.plotting.layout import PlainData, resolve_layout


def compute_explorer_chart(
    function: Callable[..., Any],
    conversions: Mapping[str, Callable[[Any], Any]],
    settings: str,
    rough: bool = False,
) -> PlainData:
    """Call ``function`` with the JSON ``settings``, and return its serialised chart.

    ``conversions`` maps control values to arguments. Raises ``TypeError`` for any other result.
    """
    arguments = {name: conversions[name](value) for name, value in json.loads(settings).items()}
    chart = function(**arguments, **({"rough": True} if rough else {}))
    if not isinstance(chart, Chart):
        raise TypeError(f"the function must return a Chart, not {type(chart).__name__}")
    return serialise_chart(chart)


def serialise_chart(chart: Chart) -> PlainData:
    """Return the layout of ``chart``, with contiguous arrays that convert to Float64Array."""
    layout = resolve_layout(chart)
    for panel in layout["panels"]:
        for series in panel["marks"]:
            series |= {name: x.copy() for name, x in series.items() if isinstance(x, np.ndarray)}
    return layout
