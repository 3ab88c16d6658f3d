"""Pruning assets keeps pages small and does not change their appearance."""

import re

import pytest
from fontTools.ttLib import TTFont

from benchmarks.network import measure_page_size
from tests.page.support import disable_mathjax, stall_python_download
from website import asset_pruning

# The computed styles of every element and pseudo-element.
COMPUTED_STYLES_SCRIPT = """() =>
    [...document.querySelectorAll("body, body *:not(mjx-container *)")].flatMap(e =>
    [null, "::before", "::after"].map(part => {
        const style = getComputedStyle(e, part);
        const properties = ["display", "content", "color", "background-color", "font",
            "margin", "padding", "border", "position", "visibility", "gap", "align-items"];
        const values = properties.map(name => style.getPropertyValue(name));
        return `${e.tagName}.${e.classList} ${values}`;
    }))"""
ICON_CONTENT_SCRIPT = """() => [...document.querySelectorAll("body *")].flatMap(e =>
    ["::before", "::after"].map(part => getComputedStyle(e, part))
        .filter(style => style.fontFamily.includes("Awesome"))
        .map(style => style.content)).join()"""


def test_purge_css_removes_only_unused_rules(tmp_path):
    kept = ".a.b{x:1}p:not(.no){x:3}[href$='pdf']{x:4}.bs-tip{x:5}/* a.no */p{x:6}"
    kept += "[data-bs-popper]{x:9}mjx-container{x:10}"
    styles = f"p{{x:0}}.no{{x:1}}{kept}.no,.a{{x:2}}@media (x:1.5em){{.a .no{{x:7}}.b{{x:8}}}}"
    (tmp_path / "theme.css").write_text(styles)
    (tmp_path / "page.html").write_text('<p class="a"><a href="page.pdf">')
    (tmp_path / "_static" / "mathjax").mkdir(parents=True)
    (tmp_path / "_static" / "page.js").write_text('element.classList.add("b")')
    (tmp_path / "_static" / "mathjax" / "ignored.js").write_text("no")
    actual = asset_pruning.purge_css(tmp_path / "theme.css", tmp_path)
    assert actual == f"p{{x:0}}{kept}.a{{x:2}}@media (x:1.5em){{.b{{x:8}}}}"


@pytest.mark.parametrize("width", [375, 1366])
def test_pruning_preserves_computed_styles_and_icons(tab, site, width):
    page = tab
    page.set_viewport_size({"width": width, "height": 768})
    stall_python_download(disable_mathjax(page)).goto("book/estimation.html")
    page.locator("#cell-scratch .cm-line").first.wait_for(state="attached")
    full_styles = (asset_pruning.THEME / asset_pruning.THEME_STYLES).read_text("utf-8")
    pruned, unpruned = page.evaluate(
        f"""text => {{
            const link = document.querySelector("link[href*=pydata-sphinx-theme]");
            const before = ({COMPUTED_STYLES_SCRIPT})(), style = document.createElement("style");
            style.textContent = text.replace(/@font-face{{.*?}}/g, "");
            link.after(style);
            return [before, ({COMPUTED_STYLES_SCRIPT})()];
        }}""",
        full_styles,
    )
    assert [pair for pair in zip(pruned, unpruned, strict=True) if pair[0] != pair[1]][:3] == []
    icons = {*map(ord, re.findall("[\ue000-\uf8ff]", page.evaluate(ICON_CONTENT_SCRIPT)))}
    fonts = (site / "_static" / asset_pruning.FONTS).iterdir()
    assert icons and icons <= {code for font in fonts for code in TTFont(font).getBestCmap()}


# The gzipped size of each kind of page before it had questions and editors. An assignment's
# limit includes the 60 kB by which MathJax 4's script and font exceed those of version 3.
@pytest.mark.parametrize(
    ("name", "limit"), [("selection", 1_015_000), ("assignments/selection", 721_000)]
)
def test_page_size_before_python_is_within_limit(browser, site, name, limit):
    assert limit / 2 < measure_page_size(browser, site, site / f"book/{name}.html") < limit
