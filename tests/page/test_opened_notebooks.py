"""Notebooks that were edited in Jupyter or written by an earlier version, opened in the page."""

import base64
import io
import json
import random
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell
from PIL import Image
from playwright.sync_api import expect

from assignments.submissions.notebooks import extract_written_answer, read_cells
from tests.assignments.support import load_public_master
from tests.page.assignment_support import (
    download_notebook,
    find_code_cell,
    get_written_answers,
    open_file,
    visit_assignment,
)
from tests.page.cells import click_button, get_editor_text, set_editor_text
from tests.page.support import FIXTURE_DIRECTORY, stall_python_download, wait_until_idle
from tools.answers import get_solution_sources

VERSION_1_NOTEBOOK = FIXTURE_DIRECTORY / "version_1/estimation.ipynb.json"
VERSION_2_NOTEBOOK = FIXTURE_DIRECTORY / "version_2/assignment/exploration.ipynb.json"
EMPTY_WARNING = "A written answer is still empty"
# In VERSION_2, the written question's text, its plot and its placeholder are consecutive cells.
QUESTION_INDEX, PLOT_INDEX, PLACEHOLDER_INDEX = 19, 20, 21


def read_notebook(path=VERSION_2_NOTEBOOK):
    return nbformat.read(path, as_version=4)


def encode_png(width, height=20):
    """Return an image of random pixels, which does not compress, in base64."""
    pixels = random.Random(0).randbytes(3 * width * height)
    Image.frombytes("RGB", (width, height), pixels).save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()


def wait_for_image_widths(images, expected):
    expect(images).to_have_count(len(expected))
    for image, width in zip(images.all(), expected, strict=True):
        expect(image).to_have_js_property("naturalWidth", width)


def create_executed_notebook(png):
    notebook = read_notebook()
    notebook.metadata.widgets = {"application/vnd.jupyter.widget-state+json": {"state": {}}}
    notebook.metadata.language_info.version = "3.14.0"
    notebook.cells[3].outputs = [new_output("stream", text="imported\n")]
    notebook.cells[PLOT_INDEX].outputs = [new_output("display_data", {"image/png": png})]
    notebook.cells[PLOT_INDEX].execution_count = 12
    notebook.cells[PLOT_INDEX].metadata.scrolled = True
    return notebook


@pytest.fixture
def page(tab):
    return visit_assignment(stall_python_download(tab), "exploration")


# Each layout maps the plot's cell and the placeholder's to the cells that a student leaves there.
LAYOUTS = {
    "in the placeholder": lambda plot, placeholder: [plot, placeholder | {"source": "One"}],
    "in several cells": lambda plot, placeholder: [
        plot,
        placeholder | {"source": "One"},
        new_markdown_cell("### Part 2\n\nTwo"),
        new_raw_cell("Three"),
    ],
    "above the plot": lambda plot, placeholder: [new_markdown_cell("One"), plot, placeholder],
    "moved above the plot": lambda plot, placeholder: [placeholder | {"source": "One"}, plot],
    "under the placeholder": lambda plot, placeholder: [
        plot,
        placeholder,
        new_markdown_cell("One"),
    ],
    "under its own heading": lambda plot, placeholder: [
        plot,
        placeholder,
        new_markdown_cell("## Mine\n\nOne"),
    ],
    "around new code": lambda plot, placeholder: [
        plot,
        new_markdown_cell("One"),
        new_code_cell("grader.check()"),
        new_markdown_cell("Two"),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_editable_text_matches_graded_answer(page, tmp_path, layout):
    def get_graded_text(content):
        assignment = load_public_master("exploration")
        return extract_written_answer(
            assignment, *assignment.written_questions, read_cells(content)
        ).text

    notebook = read_notebook()
    notebook.cells[PLOT_INDEX : PLACEHOLDER_INDEX + 1] = LAYOUTS[layout](
        *notebook.cells[PLOT_INDEX:][:2]
    )
    open_file(page, "homework.ipynb", notebook)
    editors = page.locator(".written-answer:not(:has(.cm-placeholder))")
    texts = [get_editor_text(editor) for editor in editors.all()]
    assert "One" in texts[0]
    assert "\n\n".join(texts) == get_graded_text(json.dumps(notebook).encode())

    revisions = [f"Revision {index}" for index in range(len(texts))]
    for editor, revision in zip(editors.all(), revisions, strict=True):
        set_editor_text(editor, revision)
    page.reload()
    assert get_graded_text(download_notebook(page, tmp_path).read_bytes()) == "\n\n".join(revisions)
    expect(page.locator(".run-status")).to_contain_text("Downloaded")
    expect(page.locator(".run-status")).not_to_contain_text(EMPTY_WARNING)


def test_deleted_placeholder_is_replaced(page, tmp_path):
    notebook = read_notebook()
    del notebook.cells[PLACEHOLDER_INDEX]
    open_file(page, "homework.ipynb", notebook)
    download_notebook(page, tmp_path)
    expect(page.locator(".run-status")).to_contain_text(EMPTY_WARNING)
    set_editor_text(page.locator(".written-answer"), "One")
    assert read_notebook(download_notebook(page, tmp_path)).cells[PLACEHOLDER_INDEX].source == "One"


def test_text_in_question_cell_or_at_end_is_editable(page, tmp_path):
    notebook = read_notebook()
    notebook.cells[QUESTION_INDEX].source += "\n\nTyped under the question."
    notebook.cells.append(new_markdown_cell("Typed at the end."))
    open_file(page, "homework.ipynb", notebook)
    expect(page.locator(".editable-text")).to_have_count(2)
    for _ in range(2):
        click_button(page.locator(".editable-text").first, "Edit this text")
        page.keyboard.press("ControlOrMeta+End")
        page.keyboard.type(" Revised.")
    page.reload()
    cells = read_notebook(download_notebook(page, tmp_path)).cells
    assert cells[QUESTION_INDEX].source == f"{notebook.cells[QUESTION_INDEX].source} Revised."
    assert cells[-1].source == "Typed at the end. Revised."


def test_multi_cell_private_question_is_not_treated_as_answer(page, tmp_path):
    notebook = read_notebook()
    notebook.cells[QUESTION_INDEX].source = "## 4. Another question (5 points)"
    notebook.cells[PLOT_INDEX] = new_markdown_cell(
        "Its second cell.", id=notebook.cells[PLOT_INDEX].id
    )
    notebook.cells[6].source = "Another introduction."
    open_file(page, "blank.ipynb", notebook)
    expect(page.locator(".written-answer")).to_have_count(1)
    download_notebook(page, tmp_path)
    expect(page.locator(".run-status")).to_contain_text(EMPTY_WARNING)
    notebook.cells[PLACEHOLDER_INDEX].source = "One"
    open_file(page, "answered.ipynb", notebook)
    assert get_written_answers(page) == ["One"]


def test_run_all_counts_checks_regardless_of_trailing_cells(tab):
    page, notebook = visit_assignment(tab), read_notebook(VERSION_1_NOTEBOOK)
    *cells, final_check = notebook.cells
    solution = new_code_cell(get_solution_sources(load_public_master("estimation"))[1])
    first_question_count = cells[2].source.count('grader.add("batch"')
    endings = [
        ([final_check, new_code_cell(""), new_markdown_cell(""), new_code_cell(" \n")], 0),
        ([final_check, new_code_cell("print('✓ my own note')")], 0),
        ([final_check, solution], first_question_count),
        ([solution], first_question_count),
    ]
    for index, (ending, passed_count) in enumerate(endings):
        open_file(page, f"ending{index}.ipynb", notebook | {"cells": cells + ending})
        click_button(page, "Run all")
        wait_until_idle(page.locator(".assignment"))
        assert page.locator(".run-status").inner_text() == f"{passed_count} of 7 checks pass."


def test_attached_images_are_shown_and_external_images_are_not_requested(page):
    requests, notebook = [], read_notebook()
    page.on("request", lambda request: requests.append(request.url))
    notebook.cells[8].attachments = {
        "image.png": {"image/png": encode_png(31)},
        "My sketch.png": {"image/png": [encode_png(32)[:40], encode_png(32)[40:]]},
        "drawing.svg": {"image/svg+xml": "<svg/>"},
        "damaged.png": None,
    }
    notebook.cells[8].source += f"""

![A "quoted" <b>sketch</b>](attachment:image.png) ![](attachment:My%20sketch.png)
<img src="attachment:image.png" width="62" onload="document.title = 'ran'">
![inline](data:image/png;base64,{encode_png(33)})
![a](attachment:drawing.svg) ![b](attachment:damaged.png) ![c](attachment:absent.png)
![d](unpasted.png) ![e]({page.url}/unpasted.png) <img src="unpasted.png">"""
    notebook.cells[PLACEHOLDER_INDEX].source = "![My working](attachment:image.png)"
    notebook.cells[PLACEHOLDER_INDEX].attachments = {"image.png": {"image/png": encode_png(34)}}
    open_file(page, "pictures.ipynb", notebook)
    images = page.locator(".assignment .prose img")
    wait_for_image_widths(images, [31, 32, 31, 33, 34])
    expect(images.first).to_have_attribute("alt", 'A "quoted" <b>sketch</b>')
    assert images.nth(2).evaluate("image => [image.width, image.onload]") == [62, None]
    expect(page.locator(".omitted-image")).to_have_count(5)
    assert [url for url in requests if "unpasted" in url] == []


def test_download_preserves_notebook_and_drops_stale_outputs(page, tmp_path):
    requests, notebook = [], create_executed_notebook(encode_png(31))
    page.on("request", lambda request: requests.append(request.url))
    html = f'<img src="unpasted.png"><img src="data:image/png;base64,{encode_png(32)}">'
    notebook.cells[PLOT_INDEX].outputs.append(new_output("display_data", {"text/html": html}))
    notebook.cells[PLACEHOLDER_INDEX].source = "![My working](attachment:image.png)"
    notebook.cells[PLACEHOLDER_INDEX].attachments = {"image.png": {"image/png": encode_png(33)}}
    open_file(page, "executed.ipynb", notebook)
    page.reload()
    wait_for_image_widths(plots := page.locator(".saved-plots img:visible"), [31, 32])
    assert [url for url in requests if "unpasted" in url] == []
    notebook.cells[PLACEHOLDER_INDEX].metadata.tags = ["answer"]
    nbformat.validate(downloaded := read_notebook(download_notebook(page, tmp_path)))
    assert downloaded == notebook

    set_editor_text(cell := find_code_cell(page, "my_agent"), "changed = True")
    expect(plots).to_have_count(0)
    cells = read_notebook(download_notebook(page, tmp_path)).cells
    assert (cells[PLOT_INDEX].outputs, cells[PLOT_INDEX].execution_count) == ([], None)
    assert cells[3] == notebook.cells[3]
    expect(page.locator(".run-status")).to_contain_text("Saved outputs are left out")
    click_button(cell, "Reset")
    expect(plots).to_have_count(2)
    assert read_notebook(download_notebook(page, tmp_path)) == notebook


def test_reopened_download_keeps_new_outputs(page, tmp_path):
    set_editor_text(page.locator(".written-answer"), "One")
    notebook = read_notebook(download_notebook(page, tmp_path))
    open_file(page, "unchanged.ipynb", nbformat.writes(notebook).encode())
    expect(page.get_by_label("Working on")).to_be_hidden()
    for text in ("first run", "second run"):
        notebook.cells[PLOT_INDEX].outputs = [new_output("stream", text=text)]
        open_file(page, f"{text}.ipynb", notebook)
        assert read_notebook(download_notebook(page, tmp_path)) == notebook


def test_oversized_outputs_are_downloaded_without_blocking_storage(page, tmp_path):
    notebook = create_executed_notebook(encode_png(1500, 1000))
    open_file(page, "large.ipynb", notebook)
    set_editor_text(page.locator(".written-answer"), "One")
    assert (
        read_notebook(download_notebook(page, tmp_path)).cells[PLOT_INDEX]
        == notebook.cells[PLOT_INDEX]
    )
    page.reload()
    expect(page.get_by_text("open the file again")).to_be_visible()
    assert get_written_answers(page) == ["One"]
    open_file(page, "large.ipynb", notebook)
    cells = read_notebook(download_notebook(page, tmp_path)).cells
    assert (cells[PLOT_INDEX], cells[PLACEHOLDER_INDEX].source) == (
        notebook.cells[PLOT_INDEX],
        "One",
    )


@pytest.mark.parametrize(
    ("name", "path"), [("estimation", VERSION_1_NOTEBOOK), ("exploration", VERSION_2_NOTEBOOK)]
)
def test_released_notebook_round_trips(tab, tmp_path, name, path):
    page, notebook = visit_assignment(stall_python_download(tab), name), read_notebook(path)
    (answer,) = [cell for cell in notebook.cells if cell.source.startswith("_Type your answer")]
    answer.source = "Typed in JupyterLab."
    open_file(page, "released.ipynb", notebook)
    assert get_written_answers(page) == [answer.source]
    answer.metadata.tags = ["answer"]
    downloaded = read_notebook(download_notebook(page, tmp_path))
    for cell in downloaded.cells + notebook.cells:  # a download's links lead to the site
        cell.source = re.sub(r"\]\(\S+\.(html|md|ipynb)\)", "]", cell.source)
    assert downloaded == notebook


def test_version_2_download_round_trips(page, tmp_path):
    path = VERSION_2_NOTEBOOK.with_name("download.ipynb.json")
    open_file(page, "download.ipynb", path.read_bytes())
    assert get_written_answers(page) == ["Written in the book's copy."]
    assert read_notebook(download_notebook(page, tmp_path)) == read_notebook(path)


def test_version_2_saved_work_is_restored(page):
    records = json.loads(VERSION_2_NOTEBOOK.with_name("local_storage.json").read_bytes())
    page.evaluate("records => Object.assign(localStorage, records)", records)
    expected = ["First part, typed in JupyterLab.", "Second part, revised in the page."]
    page.goto("about:blank")  # a reload would keep to the copy that this tab shows
    for _ in range(2):
        visit_assignment(page, "exploration")
        assert get_editor_text(find_code_cell(page, "belief_about")) == "in_the_opened_copy = 4"
        assert get_written_answers(page) == expected
        expect(page.locator(".stray")).to_have_count(0)

    page.get_by_label("Working on").select_option(index=0)
    assert get_written_answers(page) == ["Written in the book's copy."]
    assert get_editor_text(page.locator(".scratch .runnable")) == "scratch_value = 3"
    cell = find_code_cell(page, "my_agent")
    assert get_editor_text(cell) == "second_attempt = 2"
    click_button(cell, "Earlier version")
    assert get_editor_text(cell) == "first_attempt = 1"
