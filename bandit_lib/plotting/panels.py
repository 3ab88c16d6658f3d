"""One pair of axes, and the series on it."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from .._validation import (
    format_argument_error,
    set_frozen_fields,
    validate_iterable,
    validate_vector,
)
from .series import Level, Series


@dataclass(frozen=True)
class Panel:
    """One pair of axes.

    Args:
        marks: The series: lines, points, bars, bands and levels. Later ones are drawn on top.
        x_label: What the horizontal axis shows. In any label, TeX between dollar signs is
            typeset, as in ``"$q = 0.5$"``. Prices, as in ``"$3 or $5"``, stay text.
        y_label: What the vertical axis shows.
        x_limits: ``(low, high)``. Without them the axis fits the series.
        y_limits: The same. Give them in an explorer, so that the axis holds still.
        log_x: Use a logarithmic horizontal axis.
        log_y: Use a logarithmic vertical axis.
        percent: Show heights as percentages, from 0 to 100% unless there are ``y_limits``.
        x_ticks: ``{position: label}``, instead of the default ticks.
    """

    marks: Sequence[Series | Level]
    x_label: str
    y_label: str
    _: KW_ONLY
    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None
    log_x: bool = False
    log_y: bool = False
    percent: bool = False
    x_ticks: Mapping[float, str] | None = None

    def __post_init__(self) -> None:
        all_series = validate_iterable("marks", "a list of series", self.marks)
        set_frozen_fields(self, marks=tuple(all_series))
        for series in all_series:
            if not isinstance(series, Series | Level):
                allowed = "a Line, Points, Bars, Band or Level"
                raise TypeError(format_argument_error("each item of marks", allowed, series))
        for name, is_log in (("x_limits", self.log_x), ("y_limits", self.log_y)):
            if (limits := getattr(self, name)) is not None:
                bounds = validate_vector(name, limits)
                if len(bounds) != 2 or bounds[0] >= bounds[1] or (is_log and bounds[0] <= 0):
                    allowed = "(low, high) with low < high, and low > 0 on a logarithmic axis"
                    raise ValueError(format_argument_error(name, allowed, limits))
                set_frozen_fields(self, **{name: tuple(bounds.tolist())})
        if not isinstance(self.x_ticks, Mapping | None):
            allowed = "a dictionary {position: label}"
            raise TypeError(format_argument_error("x_ticks", allowed, self.x_ticks))
