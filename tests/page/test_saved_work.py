"""The editor, and the storage of its text. These tests run without Python."""

import json
import re
import string

import pytest
from playwright.sync_api import expect

from tests.page.cells import (
    click_button,
    expand_all,
    find_exercise,
    get_editor_text,
    set_editor_text,
)
from tests.page.support import FIXTURE_DIRECTORY, disable_mathjax
from tools.browsing import SUB_PATH

CHAPTER_URL = "book/estimation.html"
VERSION_1_STORAGE = FIXTURE_DIRECTORY / "version_1/local_storage.json"
QUOTA_EXCEEDED_SCRIPT = """{
    const setItem = Storage.prototype.setItem;
    Storage.prototype.setItem = function (key, value) {
        if (key.startsWith("action")) throw new DOMException("", "QuotaExceededError");
        setItem.call(this, key, value);
    };
}"""


@pytest.fixture
def page(tab):
    return open_chapter(tab)


def open_chapter(page):
    page.add_init_script("delete window.WebAssembly")
    disable_mathjax(page).goto(CHAPTER_URL)
    return page


def test_editor_accepts_printable_keys_and_syncs_across_tabs(page):
    other_page = open_chapter(page.context.new_page())
    text = "# " + string.ascii_letters + string.digits + string.punctuation
    set_editor_text(find_exercise(page), text + "x" * 40, typed=True)
    for _ in range(40):
        page.keyboard.press("Backspace")
    expect(find_exercise(other_page).get_by_role("textbox")).to_have_text(text)
    assert get_editor_text(find_exercise(page)) == text
    page.reload()
    assert get_editor_text(find_exercise(page)) == text


def test_tab_key_indents_without_trapping_focus(page):
    cell, keyboard = find_exercise(page), page.keyboard
    set_editor_text(cell, "pass", typed=True)
    for key in ("Enter", "Tab", "Tab"):
        keyboard.press(key)
    keyboard.type("x = 1")
    assert get_editor_text(cell) == "pass\n        x = 1"
    expect(cell.get_by_text("press Esc, then Tab")).to_be_visible()
    for keystrokes in (("Escape", "Tab"), ("Shift+Tab", "Tab")):
        for key in keystrokes:
            keyboard.press(key)
        expect(cell.get_by_role("button", name="Check")).to_be_focused()
    assert get_editor_text(cell) == "pass\n        x = 1"


def test_repeated_reset_keeps_earlier_versions(page):
    cell = find_exercise(page)
    starter = get_editor_text(cell)
    for text in ("first", "second"):
        set_editor_text(cell, text)
        click_button(cell, "Reset")
        click_button(cell, "Reset")
        assert get_editor_text(cell) == starter
    page.reload()
    click_button(cell, "Undo reset")
    for text in ("second", "first", "second"):
        assert get_editor_text(cell) == text
        click_button(cell, "Earlier version")


def test_version_1_answers_are_restored(page):
    page.evaluate(
        "saved => Object.assign(localStorage, saved)", json.loads(VERSION_1_STORAGE.read_text())
    )
    for _ in range(2):
        page.reload()
        assert get_editor_text(find_exercise(page)).endswith(
            "return estimate + (reward - estimate) * n**-1"
        )
    click_button(find_exercise(page), "Earlier version")
    assert get_editor_text(find_exercise(page)) == "first_try = 1"


def test_import_merges_work_without_overwriting(page, new_page, tmp_path):
    other_page = open_chapter(new_page())
    for device, text in ((page, "from_the_laptop"), (other_page, "from_the_phone")):
        set_editor_text(find_exercise(device), text)
        device.goto("book/review.html")
    with page.expect_download() as download:
        click_button(page, "Save to a file")
    download.value.save_as(file := tmp_path / "work.json")
    assert SUB_PATH not in file.read_text("utf-8")
    with other_page.expect_file_chooser() as chooser:
        click_button(other_page, "Load a file")
    chooser.value.set_files(file)
    expect(other_page.locator(".saved-work")).to_contain_text("is loaded")
    other_page.goto(CHAPTER_URL)
    assert get_editor_text(find_exercise(other_page)) == "from_the_phone"
    click_button(find_exercise(other_page), "Earlier version")
    assert get_editor_text(find_exercise(other_page)) == "from_the_laptop"


def test_saved_work_follows_cell_after_rebuild(page, site):
    expand_all(page)
    cell_ids = [
        cell.get_attribute("id")[5:] for cell in page.locator(".cell > .runnable").all()[:3]
    ]
    for cell_id, text in zip(cell_ids, ("reworded", "renamed", "removed"), strict=True):
        set_editor_text(page.locator(f"#cell-{cell_id}"), text)

    html = (site / CHAPTER_URL).read_text("utf-8")
    program_json = re.search(r'id="live-program">(.*?)</script>', html, re.DOTALL)[1]
    cells = {cell["id"]: cell for cell in json.loads(program_json)}
    cells[cell_ids[0]]["source"] = "the_authors_new_text"
    cells[cell_ids[1]]["id"] = "new-name"
    del cells[cell_ids[2]]
    html = html.replace(program_json, json.dumps([*reversed(cells.values())]))
    html = html.replace(f'"cell-{cell_ids[1]}"', '"cell-new-name"')
    page.route(
        f"**/{CHAPTER_URL}", lambda route: route.fulfill(body=html, content_type="text/html")
    )
    page.reload()
    expand_all(page)

    reworded_cell = page.locator(f"#cell-{cell_ids[0]}")
    assert get_editor_text(reworded_cell) == "reworded"
    expect(reworded_cell).to_contain_text("has changed since you edited it")
    assert get_editor_text(page.locator("#cell-new-name")) == "renamed"
    expect(page.locator(".stray pre")).to_have_text("removed")
    click_button(reworded_cell, "Reset")
    assert get_editor_text(reworded_cell) == "the_authors_new_text"


def test_storage_failure_is_reported_and_editor_keeps_text(page):
    page.evaluate(f"() => {QUOTA_EXCEEDED_SCRIPT}")
    set_editor_text(find_exercise(page), "unsaved")
    expect(page.get_by_text("not saving your work")).to_be_in_viewport()
    assert get_editor_text(find_exercise(page)) == "unsaved"
    page.on("dialog", lambda dialog: dialog.accept())
    page.add_init_script(QUOTA_EXCEEDED_SCRIPT)
    page.goto("book/assignments/estimation.html")
    expect(page.get_by_text("Press Download notebook before you leave")).to_be_in_viewport()


def test_phone_editor_does_not_wrap_and_flags_edits_after_reload(page):
    page.set_viewport_size({"width": 375, "height": 667})
    cell = page.locator(".cell", has=page.locator("#explorer-one_arm"))
    expand_all(page)
    set_editor_text(cell.locator(".runnable"), "a\n" + "long + " * 9)
    short_height, long_height = (
        line.bounding_box()["height"] for line in cell.locator(".cm-line").all()
    )
    assert short_height == long_height
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    click_button(cell, "Copy")
    expect(cell.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "a\n" + "long + " * 9
    page.reload()
    expect(cell.locator(".edited")).to_be_attached()
    expand_all(page)
    get_label_script = "output => getComputedStyle(output, '::before').content"
    assert "Run your edited code" in cell.locator(".cell_output").evaluate(get_label_script)
    assert page.locator("#pst-back-to-top").count() == 0
    page.set_viewport_size({"width": 375, "height": 340})  # with an on-screen keyboard
    cell.scroll_into_view_if_needed()
    expect(page.locator(".bd-header-article")).not_to_be_in_viewport()


def test_title_click_expands_only_its_admonition(page):
    collapsed = page.locator(".admonition.toggle-hidden")
    count = collapsed.count()
    solution = page.locator(".solution").nth(1)
    solution.locator(".admonition-title a").click()
    expect(solution.locator("> section")).to_be_visible()
    expect(collapsed).to_have_count(count - 1)
    solution.locator(".toggle-button").press("Enter")
    expect(collapsed).to_have_count(count)
