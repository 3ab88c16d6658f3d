"""MathJax: its resources, its accessibility, and scrolling while it loads."""

import json

import pytest
from playwright.sync_api import expect

from tests.page.layout import TYPESET_SCRIPT
from tests.page.support import DESKTOP_VIEWPORT, stall_python_download

ADD_FORMULA_SCRIPT = """async tex => {
    const paragraph = document.createElement("p"), formula = document.createElement("span");
    Object.assign(formula, {id: "added", className: "math", textContent: `\\\\(${tex}\\\\)`});
    paragraph.append(formula);
    document.querySelector("article").prepend(paragraph);
    await typesetMath(paragraph);
    await new Promise(requestAnimationFrame);
    await document.fonts.ready;
}"""
TARGET_TOP_SCRIPT = "document.querySelector(':target').getBoundingClientRect().top"
WAIT_TWO_FRAMES_SCRIPT = (
    "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
)
SECTION_URL = "book/weighted_averages.html#exercises"


@pytest.fixture
def page(new_page):
    """A page whose fixture fails the test at any external request or missing file."""
    return stall_python_download(new_page(viewport=DESKTOP_VIEWPORT))


def add_formula(page, tex):
    page.goto("book/welcome.html")
    page.evaluate(ADD_FORMULA_SCRIPT, tex)
    return page.locator("#added")


def set_menu_settings(page, **settings):
    page.add_init_script(f"localStorage['MathJax-Menu-Settings'] = '{json.dumps(settings)}'")


@pytest.mark.parametrize("renderer", ["CHTML", "SVG"])
def test_font_ranges_and_extensions_load_from_site(page, renderer):
    set_menu_settings(page, renderer=renderer)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    formula = add_formula(page, r"\mathfrak{g} \text{é Ж} \cancel{x} \ce{A -> B}")
    expect(formula.locator(f"mjx-container[jax={renderer}]")).to_be_visible()
    assert formula.locator("merror, mtext[mathcolor=red]").count() == 0
    for name in ("dynamic/fraktur.js", "extensions/cancel.js", "mhchem-font-extension"):
        assert any(name in url for url in requests), name


def test_formula_has_mathml_for_screen_readers(page):
    formula = add_formula(page, r"\frac{a}{b}")
    assert formula.locator("mjx-assistive-mml mfrac > mi").all_text_contents() == ["a", "b"]
    assert formula.locator("[aria-hidden=true] math").count() == 0


def test_speech_engine_loads_from_site(page):
    set_menu_settings(page, enrich=True, speech=True, braille=True, assistiveMml=False)
    formula = add_formula(page, "x^2")
    expect(formula.locator("[aria-label*='x squared']")).to_have_count(1)


def test_formula_cannot_link_or_restyle(page):
    tex = r"\href{other.html}{a} \style{position:fixed}{b} \class{evil}{c} \cssId{evil}{d}"
    formula = add_formula(page, tex)
    assert formula.locator("mjx-mi").count() == 4
    assert formula.locator("[href], [style*=fixed], .evil, #evil").count() == 0


def open_section_without_mathjax(page):
    """Open a link to a section, and return a function that lets MathJax load and finish."""
    routes = []
    page.route("**/mathjax/tex-chtml.js", lambda route: routes.append(route))
    page.goto(SECTION_URL, wait_until="domcontentloaded")
    # As in Safari, which has no scroll anchoring.
    page.add_style_tag(content="* { overflow-anchor: none !important }")
    page.locator("#cell-scratch .cm-line").first.wait_for(state="attached")

    def finish_loading():
        routes.pop().continue_()
        page.wait_for_load_state()
        page.evaluate(TYPESET_SCRIPT)
        page.evaluate(WAIT_TWO_FRAMES_SCRIPT)
        assert page.locator(".math:not(:has(mjx-container))").count() == 0

    return finish_loading


def test_anchor_position_is_stable_while_mathjax_loads(page):
    finish_loading = open_section_without_mathjax(page)
    expect(page.locator(":target > h2")).to_be_in_viewport()
    page.evaluate(WAIT_TWO_FRAMES_SCRIPT)
    top, scroll_position = page.evaluate(TARGET_TOP_SCRIPT), page.evaluate("scrollY")
    finish_loading()
    assert page.evaluate(TARGET_TOP_SCRIPT) == pytest.approx(top, abs=2)
    assert page.evaluate("scrollY") != scroll_position


def test_user_scroll_is_not_undone_after_typesetting(page):
    finish_loading = open_section_without_mathjax(page)
    page.keyboard.press("Home")
    page.wait_for_function("scrollY === 0")
    finish_loading()
    assert page.evaluate("scrollY") == 0
