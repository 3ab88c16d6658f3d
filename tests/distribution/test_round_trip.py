"""An assignment goes from the page to a real JupyterLab, and back."""

import nbformat
from playwright.sync_api import expect

from tests.distribution.lab import open_notebook, run_all, serve_jupyterlab
from tests.page.assignment_support import (
    download_notebook,
    find_code_cell,
    get_written_answers,
    open_file,
    visit_assignment,
)
from tests.page.cells import set_editor_text
from tests.page.support import stall_python_download
from tools.browsing import create_isolated_context

CHART_SOURCE = (
    'tuning_chart = bl.Chart(bl.Panel([bl.Line([0, 1], [0, 1])], "x", "y"))\ntuning_chart'
)
PLOT_INDEX = 20
SAVE_SCRIPT = "jupyterapp.shell.currentWidget.context.save()"
SELECT_CELL_SCRIPT = """async index => {
    const notebook = jupyterapp.shell.currentWidget.content;
    notebook.activeCellIndex = index;
    await notebook.scrollToItem(index);
}"""


def add_markdown_cell(lab, index, text):
    """Insert a cell above the one at ``index``, and type ``text`` into it."""
    lab.evaluate(SELECT_CELL_SCRIPT, index)
    for name in ("insert-cell-above", "change-cell-to-markdown"):
        lab.evaluate("name => jupyterapp.commands.execute(`notebook:${name}`).then(() => {})", name)
    editor = lab.locator(".jp-MarkdownCell.jp-mod-active").get_by_role("textbox")
    editor.click()
    expect(editor).to_be_focused()
    lab.keyboard.type(text)
    lab.keyboard.press("Escape")


def test_jupyterlab_answers_and_plot_round_trip_through_page(browser, new_page, tmp_path):
    page = visit_assignment(stall_python_download(new_page()), "exploration")
    set_editor_text(find_code_cell(page, "tuning_chart"), CHART_SOURCE)
    with (
        serve_jupyterlab(tmp_path) as (base_url, token),
        # JupyterLab's own console errors are not under test here.
        create_isolated_context(browser, base_url, []) as context,
    ):
        path = download_notebook(page, tmp_path / "root")
        open_notebook(lab := context.new_page(), token, path.name)
        run_all(lab)
        lab.evaluate(SELECT_CELL_SCRIPT, PLOT_INDEX)
        expect(lab.locator(".jp-OutputArea figure img")).to_be_attached()
        add_markdown_cell(lab, PLOT_INDEX + 2, "Under the placeholder.")
        add_markdown_cell(lab, PLOT_INDEX, "Above the plot.")
        lab.evaluate(SAVE_SCRIPT)

    open_file(page, "from-lab.ipynb", path.read_bytes())
    first, _placeholder, last = get_written_answers(page)
    assert (first, last) == ("Above the plot.", "Under the placeholder.")
    expect(page.locator(".saved-plots img")).to_be_visible()
    set_editor_text(page.locator(".written-answer").first, "Revised.", typed=True)
    expected = nbformat.read(path, as_version=4)
    expected.cells[PLOT_INDEX].source = "Revised."
    for index in (PLOT_INDEX, PLOT_INDEX + 3):
        expected.cells[index].metadata.tags = ["answer"]
    assert nbformat.read(download_notebook(page, tmp_path), as_version=4) == expected
    expect(page.locator(".run-status")).not_to_contain_text("still empty")
