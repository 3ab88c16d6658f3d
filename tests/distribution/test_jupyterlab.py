"""Chapters and their widgets in a real JupyterLab."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from tests.distribution.lab import (
    OPEN_DOCUMENT_SCRIPT,
    open_notebook,
    run_all,
    serve_jupyterlab,
    switch_notebook,
)
from tests.questions.support import generate_versions
from tools import browsing

TIMEOUT_OPTIONS = {"timeout": 60_000}
# Its function blocks until the file `gate` exists, so that a whole drag occurs during one redraw.
BLOCKING_EXPLORER_SOURCE = """\
import pathlib, time
import ipywidgets as widgets
import bandit_lib as bl

drawn = []

def gated(height):
    while height and not pathlib.Path("gate").exists():
        time.sleep(0.01)
    drawn.append(height)
    panel = bl.Panel([bl.Line([0, 1], [0, height])], "x", "y")
    return bl.Chart(panel, summary=f"Drawn: {drawn}")

bl.Explorer(gated, height=widgets.IntSlider(0, min=0, max=100))"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    directory = tmp_path_factory.mktemp("lab")
    with serve_jupyterlab(directory) as (base_url, token):
        yield base_url, token, directory / "root"


@pytest.fixture(scope="module")
def page(browser, lab):
    page_errors = []
    with browsing.create_isolated_context(browser, lab[0], page_errors) as context:
        open_notebook(page := context.new_page(), lab[1], "book/weighted_averages.ipynb")
        yield page
    # jupyterlab-myst logs its advice about links to headings as errors.
    assert [error for error in page_errors if "implicit heading reference" not in error] == []


def test_chapter_runs_and_widgets_respond(page):
    run_all(page)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

    version = generate_versions("weighted_averages", "two-updates")[0]
    cell = page.locator(".jp-CodeCell", has_text="# Question: two updates")
    expect(cell).to_contain_text(version.text, **TIMEOUT_OPTIONS)
    cell.get_by_label("Answer").click()
    page.keyboard.type(f"{version.answer:.2f}\n")
    expect(cell).to_contain_text("Right. The first update", **TIMEOUT_OPTIONS)

    cell = page.locator(".jp-CodeCell", has=page.get_by_role("radio")).first
    cell.get_by_role("radio").first.click()
    cell.get_by_role("button", name="Check").click()
    verdict = cell.get_by_text(re.compile(r"^(Right|Not quite)\.$"))
    expect(verdict).to_be_visible(**TIMEOUT_OPTIONS)
    cell.get_by_role("radio").last.press("Space")
    expect(verdict).to_have_count(0, **TIMEOUT_OPTIONS)
    expect(cell.get_by_role("radio", checked=True)).to_have_count(1, **TIMEOUT_OPTIONS)
    expect(cell.get_by_role("radio").last).to_be_checked()

    cell = page.locator(".jp-CodeCell", has=page.get_by_role("slider")).first
    cell.scroll_into_view_if_needed()
    image, image_sources = cell.locator("img"), []
    for _ in range(2):
        image_sources.append(image.get_attribute("src"))
        cell.get_by_role("slider").first.press("ArrowRight")
        expect(image).not_to_have_attribute("src", image_sources[-1], **TIMEOUT_OPTIONS)
    expect(image).to_have_count(1)
    expect(image).to_be_visible()
    assert len({*image_sources, image.get_attribute("src")}) == 3

    # Directives are rendered, checking code is folded, and nothing asks about news.
    prose = "\n".join(page.locator(".jp-MarkdownCell .myst").all_text_contents())
    assert "Theorem" in prose
    assert not re.findall(r":::|\{eq\}|\?\?", prose)
    expect(page.locator(".jp-CodeCell").last.locator(".cm-editor")).to_be_hidden()
    expect(page.get_by_text("Jupyter news")).to_have_count(0)

    # A worked solution has run, but its verdict shows only when the solution is unfolded.
    verdicts = page.locator(".jp-OutputArea").get_by_text("Correct.")
    expect(verdicts.first).to_be_attached(**TIMEOUT_OPTIONS)
    expect(verdicts.filter(visible=True)).to_have_count(0)
    solution = page.locator(".jp-CodeCell", has_text="# Solution: the weights")
    details = solution.locator("xpath=preceding-sibling::*[1]").locator("details").last
    verdict = solution.get_by_text("Correct.")
    # jupyterlab-myst may still be re-rendering the cell, which closes an open <details>.
    for _ in range(120):
        solution.evaluate("cell => cell.scrollIntoView()")
        if details.get_attribute("open") is None:
            assert not verdict.is_visible()
            details.locator("summary").dispatch_event("click")  # cells move, so a mouse may miss
        page.wait_for_timeout(500)
        if verdict.is_visible():
            break
    else:
        pytest.fail("The solution's verdict stays hidden.")

    page.get_by_role("link", name="Sutton and Barto").first.dispatch_event("click")
    expect(page.locator(".jp-MarkdownViewer h1")).to_be_visible(**TIMEOUT_OPTIONS)

    for name in ("library", "review", "glossary", "formulas"):
        page.evaluate(OPEN_DOCUMENT_SCRIPT, f"book/{name}.md")
        viewer = page.locator(".jp-MarkdownViewer:visible")
        expect(viewer.locator("h1")).to_contain_text(name.title(), **TIMEOUT_OPTIONS)
        expect(viewer).not_to_contain_text(re.compile("Unknown Directive|eval-rst", re.IGNORECASE))


def test_glossary_terms_are_bold(lab, page):
    source = (lab[2] / "book" / "glossary.md").read_text("utf-8").partition("{glossary}\n")[2]
    terms = [term.strip("*") for term in re.findall(r"(?m)^\S.*(?=\n  )", source)]
    page.evaluate(OPEN_DOCUMENT_SCRIPT, "book/glossary.md")
    bold_elements = page.locator(".jp-MarkdownViewer:visible strong")
    expect(bold_elements).to_have_text([re.compile(term[:5]) for term in terms], **TIMEOUT_OPTIONS)


def test_slider_drag_skips_stale_values(lab, page):
    root_directory = lab[2]
    notebook = nbformat.read(root_directory / "book" / "welcome.ipynb", as_version=4)
    notebook.cells = [nbformat.v4.new_code_cell(BLOCKING_EXPLORER_SOURCE)]
    nbformat.write(notebook, root_directory / "gated.ipynb")
    page.set_viewport_size({"width": 1280, "height": 1200})
    panel = switch_notebook(page, "gated.ipynb")
    run_all(page)

    panel.get_by_role("slider").hover()
    track = panel.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] + 20, track["y"], steps=40)
    page.mouse.up()
    expect(panel.locator(".widget-readout")).to_have_text("100", **TIMEOUT_OPTIONS)
    (root_directory / "gate").touch()
    # The initial chart, the one in progress when the drag began, and the last.
    summary = panel.locator(".jp-OutputArea").get_by_role("status")
    expect(summary).to_contain_text("100]", **TIMEOUT_OPTIONS)
    expect(summary).to_have_text(re.compile(r"^Drawn: \[0, \d+, 100\]$"))
