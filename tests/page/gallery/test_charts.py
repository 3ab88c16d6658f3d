"""Rendering chart descriptions in the page. These tests do not start Python."""

import json

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from playwright.sync_api import expect

import bandit_lib as bl
from bandit_lib.plotting.drawing import draw_chart
from bandit_lib.plotting.layout import resolve_layout
from bandit_lib.plotting.series import SHAPES
from tests.page.gallery.support import GALLERY_GROUP

pytestmark = GALLERY_GROUP


SHOW_CHART_SCRIPT = """async description => {
    const chart = Object.assign(document.createElement("bandit-chart"), {id: "labelled"});
    document.getElementById("labelled")?.remove();
    document.querySelector("article").prepend(chart);
    await chart.show(JSON.parse(description));
}"""


def show_labelled_chart(page, label):
    """Show a chart with ``label`` on both axes, a tick and the legend. Return the four elements."""
    chart = bl.Chart(bl.Panel([bl.Bars([1], [1], label)], label, label, x_ticks={1: label}))
    page.evaluate(SHOW_CHART_SCRIPT, json.dumps(resolve_layout(chart), default=np.ndarray.tolist))
    labels = page.locator("#labelled :is(.chart-labels, .chart-legend) > *")
    expect(labels).to_have_count(4)
    return labels


def test_label_formulas_are_typeset_and_other_text_is_literal(page):
    labels = show_labelled_chart(page, "Arm $q=0.5$")
    expect(labels.locator("mjx-container")).to_have_count(4)
    assert "$" not in "".join(labels.all_text_contents())
    page.locator("#labelled .u-over").hover()
    expect(page.locator("#labelled .chart-tip mjx-container")).to_have_count(3)

    for text in ("$3 or $5", r"$\frac{1$", r"$\nosuchmacro$", r"<b>\(x\)</b> $"):
        # Formulas are rendered in order, so the last one shows that all have been tried.
        labels = show_labelled_chart(page, f"{text} and $z_{{{len(text)}}}$")
        expect(labels.locator("mjx-container")).to_have_count(4)
        assert all(
            label_text.startswith(f"{text} and ") for label_text in labels.all_text_contents()
        )
    page.locator("#labelled").evaluate("chart => chart.remove()")


SHAPE_CASES = {  # a series, points that it covers, and points that it does not
    "line": (bl.Line([1, 3, 5, 9], [1, 3, np.nan, 9]), [(2, 2)], [(7, 7), (2, 3)]),
    "level": (bl.Level(3, colour="blue", style="solid", vertical=True), [(3, 1), (3, 9)], [(7, 3)]),
    "points": (bl.Points([1, 7], [3, 5], stderr=[0, 1]), [(1, 3), (7, 6.8)], [(7, 7.5), (3, 3.7)]),
    "bars": (bl.Bars([3, 7], [5, 9], width=2), [(2.2, 1), (7, 8.8)], [(3, 5.4), (4.3, 1)]),
    "band": (bl.Band([1, 9], 3, top=[5, 9]), [(3, 3.3), (8.5, 8.3)], [(3, 2.6), (3, 6.5)]),
}
READ_PIXELS_SCRIPT = """async ([description, places]) => {
    const chart = document.createElement("bandit-chart");
    document.querySelector("article").append(chart);
    await chart.show(description);
    const [u] = chart.plots;
    const at = ([x, y]) => [u.valToPos(x, "x", true), u.valToPos(y, "y", true)];
    const colours = places.map((place) => [...u.ctx.getImageData(...at(place), 1, 1).data]);
    chart.remove();
    return colours;
}"""


def get_blue_mask(colours):
    return [blue > red + 15 for red, _, blue, _ in colours]


@pytest.mark.parametrize("kind", SHAPES)
def test_canvas_and_matplotlib_paint_the_same_points(page, kind):
    series, painted_points, blank_points = SHAPE_CASES[kind]
    chart = bl.Chart(bl.Panel([series], "x", "y", x_limits=(0, 10), y_limits=(0, 10)))
    layout = resolve_layout(chart)
    points = painted_points + blank_points
    expected = [1] * len(painted_points) + [0] * len(blank_points)
    assert [shape["kind"] for shape in layout["panels"][0]["marks"]] == [kind]
    description = json.loads(json.dumps(layout, default=np.ndarray.tolist))
    assert get_blue_mask(page.evaluate(READ_PIXELS_SCRIPT, [description, points])) == expected
    canvas = FigureCanvasAgg(figure := draw_chart(chart))
    canvas.draw()
    x, y = figure.axes[0].transData.transform(points).astype(int).T
    assert get_blue_mask(np.asarray(canvas.buffer_rgba())[::-1][y, x].tolist()) == expected
