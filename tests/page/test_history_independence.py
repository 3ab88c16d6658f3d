"""In the browser, a cell's result depends only on the current sources, not on earlier runs."""

import random

import pytest
from playwright.sync_api import expect

from tests.book.test_history_independence import FIRST_CELL, generate_source, run_as_script
from tests.page.cells import (
    click_button,
    expand_all,
    find_listing,
    get_output,
    run_and_read_output,
    run_cell,
    set_editor_text,
)
from tests.page.support import disable_mathjax, wait_until_idle


def open_chapter(page, name):
    page.goto(f"book/{name}.html")
    expand_all(page)


@pytest.mark.parametrize("seed", range(2))
def test_run_matches_script_of_current_sources(tab, seed):
    page, rng = disable_mathjax(tab), random.Random(seed)
    open_chapter(page, "estimation")
    texts = ["def sample_average", "reward_sequence = [", "running_estimates(reward_sequence"]
    cells = [*(find_listing(page, text) for text in texts), page.locator("#cell-scratch")]
    # The book's text of the two middle cells uses none of these names, so it counts as empty.
    sources = [FIRST_CELL, "", "", "print(a, b, c, d, f())"]
    for index in (0, 3):
        set_editor_text(cells[index], sources[index])
    for action in rng.sample(["edit"] * 4 + ["run"] * 2 + ["reset", "stop", "reload"], 9):
        index = rng.choice([1, 2])
        if action == "edit":
            sources[index] = generate_source(rng)
            set_editor_text(cells[index], sources[index])
        elif action == "run":
            run_cell(cells[index])
        elif action == "reload":
            page.reload()
            expand_all(page)
        else:
            if action == "stop":
                set_editor_text(cells[index], "a.append(1)\nprint('started')\nwhile True: pass")
                click_button(cells[index], "Run")
                expect(get_output(cells[index])).to_have_text("started")
                click_button(cells[index], "Stop")
                wait_until_idle(cells[index])
            if action == "stop" or sources[index]:
                click_button(cells[index], "Reset")
            sources[index] = ""
        assert run_cell(cells[3]) == "ok", get_output(cells[3]).inner_text()
        assert get_output(cells[3]).inner_text().strip() == run_as_script(sources)[0].strip()


def test_explorer_and_listing_follow_earlier_edit_through_reload_and_reset(tab):
    page = disable_mathjax(tab)
    open_chapter(page, "real_data")
    definitions, listing = find_listing(page, "def rms"), find_listing(page, "for step_size in")
    explorer = page.locator(".explorer").first
    summary = explorer.locator(".chart-summary")
    original = summary.inner_text()
    source = definitions.locator(".highlight pre").text_content()
    run_and_read_output(
        definitions, f"{source}\ndef rms(errors):\n    return 777 + 0 * errors[..., 0]"
    )
    assert run_cell(explorer.locator("xpath=../..").locator(".runnable")) == "ok"
    expect(summary).to_contain_text("777")

    page.reload()
    expand_all(page)
    explorer.scroll_into_view_if_needed()
    expect(summary).to_contain_text("777")
    expect(listing).to_contain_class("uses-edits")
    assert run_cell(listing) == "ok"
    expect(get_output(listing)).to_contain_text("777")

    click_button(definitions, "Reset")
    expect(summary).to_have_text(original)
    assert listing.get_attribute("data-result") is None
    assert run_cell(listing) == "ok"
    expect(get_output(listing)).not_to_contain_text("777")
