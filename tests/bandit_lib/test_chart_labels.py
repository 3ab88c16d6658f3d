"""Formulas in a chart's labels, as matplotlib draws them."""

import pytest
from bs4 import BeautifulSoup
from matplotlib.backends.backend_agg import FigureCanvasAgg

import bandit_lib as bl
from bandit_lib.plotting.drawing import draw_chart, render_html
from bandit_lib.plotting.labels import split_label

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("$q=0.5$", ["", "q=0.5", ""]),
        (r"Step $\alpha$, arm $a$", ["Step ", r"\alpha", ", arm ", "a", ""]),
        ("$3 or $5", ["$3 or $5"]),
        ("$3-$5", ["$3-$5"]),
        ("3$ or 5$", ["3$ or 5$"]),
        ("$$ or $$$", ["$$ or $$$"]),
        ("$3 for $q$", ["$3 for ", "q", ""]),
        (r"US\$/CA\$", ["US$/CA$"]),
        ("$a\nb$", ["$a\nb$"]),
    ],
)
def test_split_label_finds_formulas_and_not_prices(label, expected):
    assert split_label(label) == expected


def record_drawn_text(label):
    """Return each (text, is_math) that the renderer gets for a chart with ``label`` everywhere."""
    panel = bl.Panel([bl.Bars([1], [1], label)], label, label, x_ticks={1: label})
    canvas, calls = FigureCanvasAgg(draw_chart(bl.Chart(panel))), []
    draw_text = canvas.get_renderer().draw_text

    def record_call(context, x, y, text, *arguments, ismath, **options):
        calls.append((text, ismath))
        draw_text(context, x, y, text, *arguments, ismath=ismath, **options)

    canvas.get_renderer().draw_text = record_call
    canvas.draw()
    return calls


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("$q=0.5$", ("$q=0.5$", True)),
        ("$3 for $q$", (r"\$3 for $q$", True)),
        ("$3 or $5", ("$3 or $5", False)),
        (r"$\frac{1$", (r"$\frac{1$", False)),
        (r"$\nosuchmacro$ <b>", (r"$\nosuchmacro$ <b>", False)),
        (r"a_b \$ 5%", ("a_b $ 5%", False)),
    ],
)
def test_draw_chart_typesets_only_valid_formulas(label, expected):
    assert record_drawn_text(label).count(expected) == 4


def test_render_html_exposes_only_formulas_to_mathjax():
    caption = "$3 or $5 for <b> $q<1$"
    page = BeautifulSoup(
        render_html(bl.Chart(bl.Panel([], "x", "y"), caption=caption)), "html.parser"
    )
    assert page.figcaption.text == caption
    # MathJax pairs delimiters only within one text node.
    assert [text for text in page.figcaption.strings if text.count("$") > 1] == ["5 for <b> $q<1$"]
