"""Constants and helpers for tests of the built pages."""

import json
from functools import cache
from pathlib import Path

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from live.sphinx.packages import install_node_modules
from tools import ROOT

_TOC = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
PAGES = [_TOC["root"], *(entry["file"] for part in _TOC["parts"] for entry in part["chapters"])]
CHAPTERS = {
    f"book/{path.stem}": nbformat.read(path, as_version=4).cells
    for path in sorted(ROOT.glob("book/*.ipynb"))
}
# What released versions stored. Never regenerate these files.
FIXTURE_DIRECTORY = Path(__file__).with_name("fixtures")
TIMEOUT_MS = 90_000  # generous, for a loaded machine
expect.set_options(timeout=TIMEOUT_MS)
DESKTOP_VIEWPORT, PHONE_VIEWPORT = {"width": 1366, "height": 768}, {"width": 375, "height": 667}
# Submits many answers at once, since typing them would take minutes.
ANSWER_ALL_SCRIPT = """trials => trials.map(([name, given]) => {
    const box = document.getElementById(`question-${name}`), inputs = box.querySelectorAll("input");
    if (Array.isArray(given)) inputs.forEach((input, i) => input.checked = given.includes(i));
    else inputs[0].value = given;
    box.querySelector("form").requestSubmit();
    return box.dataset.result ?? null;
})"""
AXE_SCRIPT = Path(__file__).with_name("axe_findings.js").read_text("utf-8")


# For the tests that read the built pages, so that one worker parses each of them once.
BUILT_PAGES_GROUP = pytest.mark.xdist_group("built pages")


@cache
def parse_html(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def disable_mathjax(page):
    """Stub MathJax in ``page``, and return it. Typesetting dominates a chapter's load time."""
    stub_script = "window.MathJax = {startup: {promise: Promise.resolve()}, typesetPromise() {}}"
    page.route("**/mathjax/*.js*", lambda route: route.fulfill(body=stub_script))
    return page


def stall_python_download(page):
    """Leave the request for Python's downloader pending in ``page``, and return the page."""
    page.route("**/live/download*", lambda route: None)
    return page


def find_accessibility_violations(page):
    """Return axe-core's serious findings in the page."""
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=install_node_modules() / "axe-core" / "axe.min.js")
    return page.evaluate(AXE_SCRIPT)


def wait_until_idle(element):
    # Not `expect`, whose polling backs off to twice a second.
    is_idle_script = "element => element.getAttribute('aria-busy') === 'false'"
    element.page.wait_for_function(
        is_idle_script, arg=element.element_handle(), polling=25, timeout=TIMEOUT_MS
    )


def get_chart_description(element):
    """Return the description of the chart inside ``element``."""
    to_json_script = """chart => JSON.stringify(chart.description,
        (_, value) => ArrayBuffer.isView(value) ? Array.from(value) : value)"""
    return json.loads(element.locator("bandit-chart").evaluate(to_json_script))


def get_canvas_pixels(element):
    return element.evaluate("e => [...e.querySelectorAll('canvas')].map(c => c.toDataURL()).join()")
