"""Printing: the themes, and the formula sheet."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.support import DESKTOP_VIEWPORT, disable_mathjax, stall_python_download

# Records how each element looks while the browser lays the page out for paper.
RECORD_STYLES_SCRIPT = """() => matchMedia("print").addEventListener("change", ({matches}) => {
    if (!matches) return;
    const names = ["color", "background-color", "border-color", "color-scheme", "filter"];
    window.printedStyles = [...document.querySelectorAll("article, article *")]
        .filter(element => element.checkVisibility())
        .map(element => {
            const style = getComputedStyle(element);
            return `${element.tagName} ${names.map(name => style.getPropertyValue(name))}`;
        });
})"""


def print_chapter(new_page, system_theme, mode):
    """Return the printed styles of a chapter, and check that the screen gets its theme back."""
    page = disable_mathjax(
        stall_python_download(new_page(viewport=DESKTOP_VIEWPORT, color_scheme=system_theme))
    )
    page.add_init_script(f"localStorage.mode = '{mode}'")
    page.goto("book/estimation.html")
    page.locator("#cell-scratch .cm-line").first.wait_for(state="attached")
    page.evaluate(RECORD_STYLES_SCRIPT)
    page.pdf(page_ranges="1")
    screen_theme = system_theme if mode == "auto" else mode
    expect(page.locator("html")).to_have_attribute("data-theme", screen_theme)
    return page.evaluate("printedStyles")


@pytest.mark.parametrize(("system_theme", "mode"), [("dark", "auto"), ("light", "dark")])
def test_dark_theme_prints_as_light_theme(new_page, system_theme, mode):
    expected = print_chapter(new_page, "light", "light")
    assert any(style.startswith("INPUT") for style in expected)
    assert set(print_chapter(new_page, system_theme, mode)) == set(expected)


@pytest.mark.parametrize("paper_size", ["A4", "Letter"])
def test_formula_sheet_prints_on_one_page(tab, paper_size):
    tab.set_viewport_size(DESKTOP_VIEWPORT)
    page = stall_python_download(tab)
    page.goto("book/formulas.html")
    page.evaluate("MathJax.startup.promise")
    margins = dict.fromkeys(("top", "right", "bottom", "left"), "10mm")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper_size, margin=margins))) == 1
