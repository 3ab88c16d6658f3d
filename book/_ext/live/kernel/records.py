"""Make charts, explorers and exercises display as records that the Sphinx extension reads."""

import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from IPython.display import publish_display_data

from bandit_lib import Chart
from bandit_lib.plotting.layout import PlainData
from bandit_lib.simulation import progress

from . import RECORD_PREFIX, figures
from .browser_compatibility import BrowserCompatibilityError, validate_browser_compatibility


def install_formatters(shell: Any) -> None:
    """Make the IPython ``shell`` display charts, explorers and feedback as records."""
    progress.PROGRESS_DELAY_SECONDS = math.inf  # output on stderr would fail the build
    formatter = shell.display_formatter.ipython_display_formatter
    for module, type_name, build_record in (
        (Chart.__module__, "Chart", figures.build_figure_record),
        ("bandit_lib.widgets.explorer", "Explorer", figures.build_explorer_record),
        ("bandit_lib.practice.exercises", "Feedback", _build_exercise_record),
    ):
        formatter.for_type_by_name(module, type_name, partial(_publish_record, shell, build_record))


def _publish_record(shell: Any, build_record: Callable[[Any], PlainData], value: Any) -> None:
    try:
        record = build_record(value)
        if record["kind"] != "chart":
            validate_browser_compatibility(shell.user_ns["In"])
    except BrowserCompatibilityError as error:
        record = {"error": f"cannot run in the page: {error}"}
    if "error" in record:
        first_line = shell.user_ns["In"][-1].strip().splitlines()[0]
        record["error"] = f"The cell that starts `{first_line}` {record['error']}"
    publish_display_data({"text/html": RECORD_PREFIX + json.dumps(record)})


def _build_exercise_record(feedback: Any) -> PlainData:
    figure = figures.build_figure_record(feedback.chart) if feedback.chart else {}
    return figure | {"kind": "exercise", "name": feedback.exercise.name, "text": repr(feedback)}
