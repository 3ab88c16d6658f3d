"""Load each page and start its Python once, for all the assertions that apply to every page."""

import pytest

from tests.page import explorers, layout, listings
from tests.page.cells import expand_all
from tests.page.support import CHAPTERS, DESKTOP_VIEWPORT, PAGES

# Formulas slow down every frame, so they are removed once they have been tested.
REMOVE_FORMULAS_SCRIPT = (
    "document.querySelectorAll('.math:not(.explorer *)').forEach(e => e.remove())"
)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in PAGES]
)
def test_page_layout_and_interactive_elements(tab, site, pytestconfig, name):
    page = tab
    page.set_viewport_size(DESKTOP_VIEWPORT)
    page.goto(f"{name}.html")
    page.add_style_tag(content="* { transition: none !important }")
    for skip_button in page.locator(".question button:text('Skip')").all():
        skip_button.dispatch_event("click")
    page.evaluate(layout.TYPESET_SCRIPT)
    if page.locator("#summary").count():
        layout.assert_question_spacing(page)
    if name in CHAPTERS:
        layout.assert_verdicts_match_python(page, name)
    expand_all(page)
    layout.assert_responsive_and_accessible(page)
    if name in CHAPTERS:
        page.evaluate(REMOVE_FORMULAS_SCRIPT)
        explorers.assert_released_links_parse(page, name)
        explorers.assert_charts_match_cpython(page, name)
        explorers.assert_controls_do_not_overlap(page)
        listings.assert_starters_fail_and_solutions_pass(page, name)
        if name == "book/estimation" or not pytestconfig.getoption("quick"):
            listings.assert_outputs_match_kernel(page, site, name)
