"""The series of a chart. Each describes itself as shapes, which both renderers can draw.

To add a type of series, subclass :class:`Series` and return kinds of ``SHAPES`` from ``shapes``.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .._validation import FloatArray, format_argument_error, set_frozen_fields, validate_number
from ..colours import COLOURS

PlainData = dict[str, Any]

# Each kind of shape, with its legend swatch. drawing.py and the page have a painter for each.
SHAPES = {"line": "stroke", "level": "stroke", "points": "dot", "bars": "block", "band": "wash"}
STANDARD_ERRORS = 2
STYLES = ("solid", "dashed", "dotted", "faint")


def _validate_appearance(colour: str | None, style: str) -> None:
    if colour is not None and colour not in COLOURS:
        raise ValueError(format_argument_error("colour", f"one of {', '.join(COLOURS)}", colour))
    if style not in STYLES:
        raise ValueError(format_argument_error("style", f"one of {', '.join(STYLES)}", style))


def _copy_as_floats(name: str, values: object) -> FloatArray:
    """Return a copy of ``values``, which the caller may mutate later. Masked entries become NaN."""
    try:
        if isinstance(values, np.ndarray) and hasattr(values, "filled"):
            values = values.astype(np.float64).filled(np.nan)  # type: ignore[attr-defined]
        return np.array(values, dtype=np.float64)
    except TypeError, ValueError:
        raise TypeError(format_argument_error(name, "a flat list of numbers", values)) from None


@dataclass(frozen=True, eq=False)
class Series:
    """Values ``y`` at positions ``x``. A NaN or a masked value leaves a gap.

    Args:
        x: Positions along the horizontal axis.
        y: A value for each, or one for all.
        label: The name in the legend. Without one the series is not listed.
        colour: A name from :data:`COLOURS`. Without one, labels cycle through the hues.
        stderr: Standard errors, drawn as two of them each way: about 95% confidence.
        style: "solid", "dashed", "dotted", or "faint" for one of many single runs.
    """

    kind: ClassVar[str] = "line"

    x: ArrayLike
    y: ArrayLike
    label: str = ""
    colour: str | None = None
    _: KW_ONLY
    stderr: ArrayLike | None = None
    style: str = "solid"

    def __post_init__(self) -> None:
        _validate_appearance(self.colour, self.style)
        x = np.atleast_1d(_copy_as_floats("x", self.x))
        if x.ndim != 1:
            raise ValueError(format_argument_error("x", "a flat list of numbers", self.x))
        set_frozen_fields(self, x=x, label=str(self.label))
        allowed = f"one number, or {len(x)} to match x"
        if self.y is None:
            raise TypeError(format_argument_error("y", allowed, None))
        for name in ("y", "stderr", "top"):
            if (argument := getattr(self, name, None)) is not None:
                values = _copy_as_floats(name, argument)
                if values.shape not in ((), x.shape):
                    raise ValueError(format_argument_error(name, allowed, argument))
                set_frozen_fields(self, **{name: np.broadcast_to(values, x.shape)})

    def shapes(self) -> list[PlainData]:
        """Return the shapes to draw, each a dictionary of its ``kind`` and its arrays."""
        shape: PlainData = {"kind": self.kind, "x": self.x, "y": self.y}
        if self.stderr is not None:
            margin = STANDARD_ERRORS * np.asarray(self.stderr)
            shape |= {"low": shape["y"] - margin, "high": shape["y"] + margin}
        return [shape]


class Line(Series):
    """A :class:`Series` joined by a line, with its errors as a band."""


class Points(Series):
    """A :class:`Series` of dots, with its errors as error bars."""

    kind = "points"


@dataclass(frozen=True, eq=False)
class Bars(Series):
    """A :class:`Series` of bars. Their ``width`` is 80% of the gap between them unless given."""

    kind = "bars"

    _: KW_ONLY
    width: float | None = None

    def shapes(self) -> list[PlainData]:
        gaps = np.diff(np.sort(np.asarray(self.x)))
        gaps = gaps[gaps > 0]
        width = float(self.width or 0.8 * (gaps.min() if len(gaps) else 1))
        return [shape | {"width": width} for shape in super().shapes()]


@dataclass(frozen=True, eq=False)
class Band(Series):
    """The shaded region from a :class:`Series` up to ``top``."""

    _: KW_ONLY
    top: ArrayLike

    def shapes(self) -> list[PlainData]:
        return [{"kind": "band", "x": self.x, "y": self.y, "low": self.y, "high": self.top}]


@dataclass(frozen=True)
class Level:
    """A reference line across the whole panel: horizontal ``at`` a height, unless ``vertical``."""

    at: float
    label: str = ""
    colour: str | None = "theory"
    _: KW_ONLY
    style: str = "dotted"
    vertical: bool = False

    def __post_init__(self) -> None:
        _validate_appearance(self.colour, self.style)
        set_frozen_fields(self, at=validate_number("at", self.at), label=str(self.label))

    def shapes(self) -> list[PlainData]:
        """Return the one shape to draw."""
        return [{"kind": "level", "at": self.at, "vertical": bool(self.vertical)}]
