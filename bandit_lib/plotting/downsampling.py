"""Downsample a chart's long series to the points that a plot can resolve.

A panel is divided into a grid of bins of about one pixel. Points are selected, never averaged.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._validation import FloatArray
from .series import PlainData

COLUMN_COUNT, ROW_COUNT = 1000, 400
DOWNSAMPLING_THRESHOLD = 4 * COLUMN_COUNT  # a shape with at most this many points is unchanged

type Indices = NDArray[np.integer[Any]]


def downsample_shape(shape: PlainData, x_axis: PlainData, y_axis: PlainData) -> PlainData:
    """Return ``shape`` with the subset of its points that is visible on these resolved axes."""
    if len(shape.get("x", ())) <= DOWNSAMPLING_THRESHOLD:
        return shape
    x = shape["x"]
    columns = _compute_bins(x, x_axis, COLUMN_COUNT)
    if shape["kind"] == "points":
        indices = _select_one_per_bin(shape, columns, y_axis)
    elif (x[1:] >= x[:-1]).all() or (x[1:] <= x[:-1]).all():
        indices = _select_column_extrema(shape, columns)
    else:
        indices = _select_bin_crossings(shape, columns, y_axis)
    subset = {key: value[indices] for key, value in shape.items() if isinstance(value, np.ndarray)}
    if "width" in shape and not x_axis["log"]:  # widen each bar to cover its dropped neighbours
        low, high = x_axis["limits"]
        subset["width"] = max(shape["width"], 2 * (high - low) / COLUMN_COUNT)
    return shape | subset


def _compute_bins(values: FloatArray, axis: PlainData, bin_count: int) -> Indices:
    """Return each value's bin: 0 for NaN, 1 below the axis, and ``bin_count + 3`` above it."""
    low, high = axis["limits"]
    if axis["log"]:
        values, low, high = np.log(np.maximum(values, 1e-300)), np.log(low), np.log(high)
    bins = np.clip(values, low - (high - low), high + (high - low))
    bins -= low
    bins *= bin_count / (high - low)
    np.clip(bins + 2, 1, bin_count + 3, out=bins)
    return np.asarray(np.fmax(bins, 0), dtype=np.int32)


def _select_column_extrema(shape: PlainData, columns: Indices) -> Indices:
    """For monotonic x, select each column's minimum, maximum and first NaN, and the endpoints."""
    starts = np.flatnonzero(np.append(True, columns[1:] != columns[:-1]))
    sizes = np.diff(starts, append=len(columns))
    ends = starts + sizes - 1
    # A segment that skips columns, or enters or leaves the panel, needs its exact endpoints.
    skips = np.flatnonzero(np.abs(np.diff(columns[starts])) > 1)
    selected = [starts[skips + 1], ends[skips], starts[:2], ends[:1], starts[-1:], ends[-2:]]
    candidates = [np.flatnonzero(np.isnan(shape["y"]))]
    for key, ufunc in (("y", np.fmin), ("y", np.fmax), ("low", np.fmin), ("high", np.fmax)):
        if key in shape:
            extrema = ufunc.reduceat(shape[key], starts).repeat(sizes)
            candidates.append(np.flatnonzero(shape[key] == extrema))
    for indices in filter(len, candidates):
        selected.append(indices[np.minimum(indices.searchsorted(starts), len(indices) - 1)])
    return np.flatnonzero(np.bincount(np.concatenate(selected)))


def _select_one_per_bin(shape: PlainData, columns: Indices, y_axis: PlainData) -> Indices:
    """For a scatter plot, select the first point, and the first error bar's end, in each bin."""
    rows = [_compute_bins(shape[k], y_axis, ROW_COUNT) for k in ("y", "low", "high") if k in shape]
    selected = [np.unique(columns * (ROW_COUNT + 4) + row, return_index=True)[1] for row in rows]
    return np.unique(np.concatenate(selected))


def _select_bin_crossings(shape: PlainData, columns: Indices, y_axis: PlainData) -> Indices:
    """For non-monotonic x, select both ends of each segment that crosses into another bin."""
    rows = _compute_bins(shape["y"], y_axis, ROW_COUNT)
    is_crossing = (columns[1:] != columns[:-1]) | (rows[1:] != rows[:-1])
    return np.flatnonzero(np.append(True, is_crossing) | np.append(is_crossing, True))
