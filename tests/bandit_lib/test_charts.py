"""Chart descriptions, their downsampling, and their rendering by matplotlib."""

import io

import numpy as np
import pytest
from PIL import Image

import bandit_lib as bl
from bandit_lib.plotting.downsampling import COLUMN_COUNT, ROW_COUNT
from bandit_lib.plotting.drawing import DRAW_FUNCTIONS, draw_chart, render_html, render_png
from bandit_lib.plotting.layout import resolve_layout
from bandit_lib.plotting.series import SHAPES

pytestmark = pytest.mark.filterwarnings("error")

MALFORMED_LABEL = r"<b>$5 & $\bad"


def draw_axes(*all_series, **options):
    return draw_chart(bl.Chart(bl.Panel(all_series, "x", "y", **options))).axes[0]


def test_series_copies_its_arrays():
    values = np.array([1.0, 2])
    line = bl.Line([0, 1], values, stderr=0.5)
    values[:] = 0
    assert line.y.tolist() == [1, 2] and line.stderr.tolist() == [0.5, 0.5]


def test_line_error_band_spans_two_standard_errors():
    axes = draw_axes(bl.Line([1, 2], [10, 20], colour="greedy", stderr=[1, 3]))
    assert axes.lines[0].get_xydata().tolist() == [[1, 10], [2, 20]]
    assert axes.lines[0].get_color() == bl.COLOURS["greedy"][0]
    corners = {tuple(point) for point in axes.collections[0].get_paths()[0].vertices}
    assert corners == {(1, 8), (1, 12), (2, 14), (2, 26)}
    assert axes.get_ylim()[0] < 8 and axes.get_ylim()[1] > 26


def test_bars_start_at_zero():
    (polygon,) = draw_axes(bl.Bars([0, 1], [3, -2], width=0.5)).patches
    assert {(-0.25, 0), (0.25, 3), (0.75, -2), (1.25, 0)} <= set(map(tuple, polygon.get_xy()))


def test_panel_applies_limits_scales_and_ticks():
    axes = draw_axes(
        bl.Level(0.5), x_limits=np.array([1, 100]), log_x=True, percent=True, x_ticks={10: "ten"}
    )
    assert (axes.get_xlim(), axes.get_xscale()) == ((1, 100), "log")
    assert [label.get_text() for label in axes.get_xticklabels()] == ["ten"]
    assert "100%" in [label.get_text() for label in axes.get_yticklabels()]


def test_label_shares_colour_and_legend_entry_across_panels():
    a, b = bl.Line([0, 1], 1, "a"), bl.Line([0, 1], 2, "b")
    figure = draw_chart(
        bl.Chart([bl.Panel([a, b], "x", "y"), bl.Panel([b, a, bl.Level(1, 0.5)], "x", "y")])
    )
    left, right = ([line.get_color() for line in axes.lines[:2]] for axes in figure.axes)
    assert left == right[::-1] and left[0] != left[1]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["a", "b", "0.5"]


@pytest.mark.parametrize("is_log", [False, True])
def test_render_png_handles_degenerate_data_and_labels(is_log):
    all_series = [
        [],
        [bl.Line([], [])],
        [bl.Points(1, 1, MALFORMED_LABEL, stderr=np.nan)],
        [bl.Line([0, 1, 2], [np.nan, np.inf, -1]), bl.Band([1, 2], 1, top=2)],
        [bl.Bars([1, 2], [1e9, np.nan], stderr=1), bl.Level(1, vertical=True)],
    ]
    chart = bl.Chart(
        [
            bl.Panel(s, MALFORMED_LABEL, MALFORMED_LABEL, log_x=is_log, log_y=is_log)
            for s in all_series
        ]
    )
    image = Image.open(io.BytesIO(render_png(chart)))
    assert image.height > image.width and image.convert("L").getextrema() == (0, 255)


def test_render_html_escapes_text():
    texts = {"caption": "<i>", "alt": '"><i>', "summary": "a < b & c", "working": ["<i> + 1", 2]}
    chart = bl.Chart(bl.Panel([], "x", "y"), **texts)
    markup = render_html(chart)
    assert "<i>" not in markup and 'alt="&quot;&gt;&lt;i&gt;"' in markup
    assert "a &lt; b &amp; c" in markup and "&lt;i&gt; + 1\n2" in markup


def test_chart_displays_and_saves_without_pyplot_figures(tmp_path):
    from matplotlib import pyplot

    chart, initial_figure_numbers = (
        bl.Chart(bl.Panel([bl.Level(1)], "Step", "Reward")),
        pyplot.get_fignums(),
    )
    bundle = chart._repr_mimebundle_()
    assert bundle["text/html"].count("<img") == 1
    assert bundle["text/plain"] == "Chart(Reward against Step)"
    chart.save(tmp_path / "chart.svg")
    assert "<svg" in (tmp_path / "chart.svg").read_text()
    assert pyplot.get_fignums() == initial_figure_numbers


def test_series_converts_masked_values_to_nan():
    values = np.ma.masked_equal([1, -999, 3], -999)
    line = bl.Line([0, 1, 2], values, stderr=values)
    np.testing.assert_array_equal([line.y, line.stderr], [[1, np.nan, 3]] * 2)
    assert draw_axes(line).get_ylim()[0] > -10
    assert np.isnan(bl.Line([0], np.ma.masked).y).all()


def test_series_subclass_inherits_shape_kind():
    class CustomLine(bl.Line):
        pass

    class CustomPoints(bl.Points):
        pass

    all_series = [
        series_type([0, 1], [1, 2]) for series_type in (bl.Series, CustomLine, CustomPoints)
    ]
    assert [line.get_linestyle() for line in draw_axes(*all_series).lines] == ["-", "-", "None"]


def test_custom_series_may_return_only_known_shapes():
    class LineWithMarkers(bl.Series):
        def shapes(self):
            return [{"kind": kind, "x": [0, 1], "y": [3, 4]} for kind in ("line", self.label)]

    assert [
        len(line.get_xydata()) for line in draw_axes(LineWithMarkers(0, 0, "points")).lines
    ] == [2, 2]
    with pytest.raises(ValueError, match=r"kind must be one of line, .*'stars'"):
        draw_axes(LineWithMarkers(0, 0, "stars"))
    assert DRAW_FUNCTIONS.keys() == SHAPES.keys()


def resolve_shape(series, **options):
    return resolve_layout(bl.Chart(bl.Panel([series], "x", "y", **options)))["panels"][0]["marks"][
        0
    ]


@pytest.mark.parametrize("log_x", [False, True])
def test_downsampling_preserves_extrema_and_gaps(log_x):
    rng, x = np.random.default_rng(0), np.arange(1, 100_001)
    y, stderr = rng.normal(size=len(x)), rng.random(len(x))
    spikes = np.arange(1, 100_000, 5000)
    y[spikes], y[70_100:70_103], stderr[33_333] = 9 * (-1) ** np.arange(20), np.nan, 50
    shape = resolve_shape(bl.Line(x, y, stderr=stderr), log_x=log_x)
    indices = shape["x"].astype(int) - 1
    assert len(indices) <= 5 * COLUMN_COUNT and (np.diff(indices) > 0).all()
    assert {0, *spikes, 70_100, 33_333, 99_999} <= set(indices)
    np.testing.assert_array_equal(shape["y"], y[indices])
    np.testing.assert_array_equal(shape["high"], (y + 2 * stderr)[indices])


def test_downsampling_keeps_all_points_within_narrow_limits():
    x = np.arange(100_000)
    shape = resolve_shape(bl.Line(x, np.sin(x)), x_limits=(500, 600))["x"]
    assert set(range(499, 602)) <= set(shape) and len(shape) < 200


def test_downsampling_preserves_rendered_image(monkeypatch):
    rng, x = np.random.default_rng(0), np.arange(9000)
    angles = np.linspace(0, 20, len(x))
    all_series = [
        bl.Line(x, rng.normal(size=len(x)).cumsum(), stderr=5),
        bl.Line(angles * np.cos(angles), angles * np.sin(angles)),
        bl.Points(*rng.normal(size=(2, len(x)))),
        bl.Bars(x, 2 + np.sin(x / 1000), width=1),
    ]
    chart = bl.Chart([bl.Panel([series], "x", "y") for series in all_series])
    assert all(len(panel["marks"][0]["x"]) < len(x) for panel in resolve_layout(chart)["panels"])
    downsampled_image = np.asarray(Image.open(io.BytesIO(render_png(chart))).convert("L"), float)
    monkeypatch.setattr("bandit_lib.plotting.downsampling.DOWNSAMPLING_THRESHOLD", len(x))
    full_image = np.asarray(Image.open(io.BytesIO(render_png(chart))).convert("L"), float)
    assert (abs(downsampled_image - full_image) > 80).sum() < 0.01 * (full_image < 175).sum()


def test_downsampling_keeps_one_point_per_bin():
    shape = resolve_shape(
        bl.Points(np.tile([0, 1, 1], 5000), np.tile([0, 1, 1 + 0.1 / ROW_COUNT], 5000))
    )
    assert len(shape["x"]) == 2


def test_chart_save_handles_a_million_points(tmp_path):
    rewards = np.random.default_rng(0).normal(size=10**6)
    line = bl.Line(np.arange(10**6), rewards, stderr=0.2)
    bl.Chart(bl.Panel([line], "Step", "Reward")).save(tmp_path / "long.png")
    centre_pixel = Image.open(tmp_path / "long.png").convert("RGB").getpixel((800, 280))
    assert bytes(centre_pixel).hex().upper() == bl.COLOURS["blue"][0][1:]
