"""Draw chart descriptions with matplotlib."""

import base64
import html
import io
import math
import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter
from PIL import Image

from .labels import split_label
from .layout import ChartDescription, PlainData, resolve_layout

FIGURE_WIDTH, ROW_HEIGHT, LEGEND_ROW_HEIGHT = 7.6, 3.1, 0.24  # inches
DISPLAY_WIDTH_PX = 760  # CSS pixels; the image has more, for high-density displays
DPI = 150
FONT_SIZE = 9.5
CHUNK_POINT_COUNT = 5000
LINE_STYLES = {"solid": "-", "dashed": (0, (4, 2.5)), "dotted": (0, (1, 2)), "faint": "-"}
TEXT_STYLE: dict[str, Any] = {"fontsize": FONT_SIZE, "parse_math": True}


def draw_chart(chart: ChartDescription, figure: Figure | None = None) -> Figure:
    """Draw ``chart`` on ``figure``, or on a new one not managed by pyplot, and return it."""
    layout = resolve_layout(chart)
    panels, legend = layout["panels"], layout["legend"]
    column_count, row_count = min(len(panels), 2), math.ceil(len(panels) / 2)
    max_label_length = max((len(entry["label"]) for entry in legend), default=0)
    legend_column_count = max(1, min(len(legend), 100 // (max_label_length + 8)))
    legend_height = math.ceil(len(legend) / legend_column_count) * LEGEND_ROW_HEIGHT
    height = row_count * ROW_HEIGHT + legend_height + 0.1
    figure = figure or Figure()
    figure.set_size_inches(FIGURE_WIDTH, height)
    for index, panel in enumerate(panels):
        # Fixed margins: an automatic layout draws everything twice, and makes axes jump.
        left = index % column_count * FIGURE_WIDTH / column_count + 0.78
        bottom = (row_count - 1 - index // column_count) * ROW_HEIGHT + 0.5
        size = (FIGURE_WIDTH / column_count - 1.06) / FIGURE_WIDTH, (ROW_HEIGHT - 0.62) / height
        _draw_panel(figure.add_axes((left / FIGURE_WIDTH, bottom / height, *size)), panel)
    if legend:
        handles = [_create_legend_handle(entry) for entry in legend]
        labels = [_format_mathtext(entry["label"]) for entry in legend]
        options: dict[str, Any] = {"loc": "upper center", "frameon": False, "borderpad": 0}
        for text in figure.legend(handles, labels, ncols=legend_column_count, **options).texts:
            text.set(**TEXT_STYLE)
    return figure


def render_png(chart: ChartDescription) -> bytes:
    """Return ``chart`` as a PNG image."""
    figure = draw_chart(chart)
    figure.set_dpi(DPI)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    image = Image.frombuffer("RGBA", size, pixels).convert("RGB")
    file = io.BytesIO()
    image.save(file, "png", compress_level=2)
    return file.getvalue()


def render_html(chart: ChartDescription) -> str:
    """Return ``chart`` as an HTML figure: its image, alt text, working, summary and caption."""
    source = "data:image/png;base64," + base64.b64encode(render_png(chart)).decode()
    alt, width = html.escape(chart.alt or repr(chart)), f"{DISPLAY_WIDTH_PX}px"
    parts = [f'<img src="{source}" alt="{alt}" style="width: {width}; max-width: 100%">']
    if chart.working:
        lines = html.escape("\n".join(chart.working))
        parts.append(f'<pre style="white-space: pre-wrap; margin: 0.5em 0">{lines}</pre>')
    if chart.summary:
        parts.append(f'<p role="status"><b>{_format_html(chart.summary)}</b></p>')
    if chart.caption:
        parts.append(f"<figcaption>{_format_html(chart.caption)}</figcaption>")
    style = f"margin: 0; max-width: {width}; line-height: 1.5"
    return f'<figure style="{style}">{"".join(parts)}</figure>'


def _format_mathtext(label: str) -> str:
    """Return ``label`` in matplotlib's markup. A formula that it cannot parse stays as typed."""
    parts = split_label(label)
    parts[::2] = [text.replace("$", r"\$") for text in parts[::2]]
    for index in range(1, len(parts), 2):
        parts[index] = f"${parts[index]}$"
        try:
            MathTextParser("path").parse(parts[index])
        except ValueError, RecursionError:
            parts[index] = parts[index].replace("$", r"\$")
    return "".join(parts)


def _format_html(label: str) -> str:
    """Return ``label`` as HTML in which Jupyter's MathJax finds the formulas and nothing else."""
    parts = [html.escape(part) for part in split_label(label)]
    parts[::2] = [re.sub(r"[$\\]", r"<span>\g<0></span>", text) for text in parts[::2]]
    parts[1::2] = [f"${tex}$" for tex in parts[1::2]]
    return "".join(parts)


def _get_line_style(shape: PlainData) -> dict[str, Any]:
    is_faint = shape["style"] == "faint"
    return {
        "color": shape["colour"][0],
        "linestyle": LINE_STYLES[shape["style"]],
        "linewidth": 0.8 if is_faint else 1.4,
        "alpha": 0.4 if is_faint else 1,
    }


def _get_fill_style(shape: PlainData) -> dict[str, Any]:
    alpha = 0.2 if shape["kind"] != "bars" else 0.35 if shape["style"] == "faint" else 0.85
    return {"color": shape["colour"][0], "alpha": alpha, "linewidth": 0}


def _get_marker_style(shape: PlainData) -> dict[str, Any]:
    size = 3 if shape["style"] == "faint" else 5
    return _get_line_style(shape) | {"linestyle": "", "marker": "o", "markersize": size, "mew": 0}


def _create_legend_handle(entry: PlainData) -> Line2D | Patch:
    if entry["swatch"] in ("block", "wash"):
        return Patch(**_get_fill_style(entry))
    get_style = _get_marker_style if entry["swatch"] == "dot" else _get_line_style
    return Line2D([], [], **get_style(entry))


def _draw_band(axes: Axes, shape: PlainData) -> None:
    if "low" in shape:
        axes.fill_between(shape["x"], shape["low"], shape["high"], **_get_fill_style(shape))


def _draw_error_bars(axes: Axes, shape: PlainData, colour: str) -> None:
    if "low" in shape:
        axes.vlines(shape["x"], shape["low"], shape["high"], color=colour, linewidth=1.1)


def _draw_line(axes: Axes, shape: PlainData) -> None:
    # In chunks: the cost of a jagged line grows faster than its length, until Agg overflows.
    for start in range(0, max(1, len(shape["x"]) - 1), CHUNK_POINT_COUNT):
        chunk = slice(start, start + CHUNK_POINT_COUNT + 1)
        axes.plot(shape["x"][chunk], shape["y"][chunk], **_get_line_style(shape))
    _draw_band(axes, shape)


def _draw_points(axes: Axes, shape: PlainData) -> None:
    axes.plot(shape["x"], shape["y"], **_get_marker_style(shape))
    _draw_error_bars(axes, shape, shape["colour"][0])


def _draw_bars(axes: Axes, shape: PlainData) -> None:
    # One polygon for all the bars: a patch for each would take a millisecond apiece.
    edges = np.add.outer(shape["x"], np.array([-0.5, -0.5, 0.5, 0.5]) * shape["width"])
    heights = np.outer(np.nan_to_num(shape["y"]), [0, 1, 1, 0])
    axes.fill(edges.ravel(), heights.ravel(), **_get_fill_style(shape))
    _draw_error_bars(axes, shape, "#1A1A1A")


def _draw_level(axes: Axes, shape: PlainData) -> None:
    (axes.axvline if shape["vertical"] else axes.axhline)(shape["at"], **_get_line_style(shape))


DRAW_FUNCTIONS = {
    "line": _draw_line,
    "level": _draw_level,
    "points": _draw_points,
    "bars": _draw_bars,
    "band": _draw_band,
}


def _draw_panel(axes: Axes, panel: PlainData) -> None:
    x, y = panel["x"], panel["y"]
    axes.set(xscale="log" if x["log"] else "linear", yscale="log" if y["log"] else "linear")
    axes.set(xlim=x["limits"], ylim=y["limits"], axisbelow=True)
    for shape in panel["marks"]:
        DRAW_FUNCTIONS[shape["kind"]](axes, shape)
    for axis, spec in ((axes.xaxis, x), (axes.yaxis, y)):
        axis.set_label_text(_format_mathtext(spec["label"]), **TEXT_STYLE)
        axis.set_minor_locator(NullLocator())
        if spec["log"]:
            is_narrow = spec["limits"][1] < 150 * spec["limits"][0]
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_narrow else (1,), numticks=7))
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        else:
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if x["ticks"]:
        positions, labels = zip(*x["ticks"], strict=True)
        axes.set_xticks(positions, [_format_mathtext(label) for label in labels], **TEXT_STYLE)
        axes.set_xlim(x["limits"])
    if y["percent"]:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(labelsize=FONT_SIZE - 0.5, color="#999999")
    axes.grid(color="#E6E6E6", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color("#999999")
