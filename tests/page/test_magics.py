"""Magics, failing imports and process state in a real page. See also tests/interpreter."""

from playwright.sync_api import expect

from tests.assignments.support import load_public_master
from tests.page.cells import (
    click_button,
    get_output,
    run_and_read_output,
    run_cell,
    set_editor_text,
)
from tests.page.support import disable_mathjax, wait_until_idle
from tools.answers import get_solution_sources


def test_scratch_cell_runs_magics_and_survives_exit(tab):
    page = disable_mathjax(tab)
    page.goto("book/estimation.html")
    scratch = page.locator("#cell-scratch")
    assert run_and_read_output(scratch, "%%time\n%time y = 3\ny + 1").endswith("ms\n4")
    assert run_and_read_output(scratch, "%%capture\nprint('hidden')") == "Done."
    assert run_and_read_output(scratch, "import asyncio\nawait asyncio.sleep(0.01, 7)") == "7"
    assert run_cell(scratch, "exit()") == "error"
    assert "Help on function compare" in run_and_read_output(scratch, "help(bl.compare)")
    assert run_and_read_output(scratch, "int(np.cumsum(3 ** np.arange(30))[-1])") == str(
        (3**30 - 1) // 2
    )


def test_failing_import_fails_no_check(tab):
    page = disable_mathjax(tab)
    page.goto("book/assignments/estimation.html")
    cells = page.locator(".assignment > .cell .runnable")
    for index, source in get_solution_sources(load_public_master("estimation")).items():
        set_editor_text(cells.nth(index), f"%%time\n{source}")
    imports = "import matplotlib.pyplot as plt\nimport numpy as np\nimport bandit_lib as bl"
    set_editor_text(cells.first, imports)
    click_button(page, "Run all")
    wait_until_idle(page.locator(".assignment"))
    expect(page.locator(".run-status")).to_contain_text("7 of 7 checks pass")
    expect(get_output(cells.first)).to_contain_text("has no matplotlib")
