"""Edits that were saved before the chapters' variables were renamed still run."""

import json

import pytest
from playwright.sync_api import expect

from tests.page.cells import click_button, get_editor_text, run_and_read_output, set_editor_text
from tests.page.support import disable_mathjax

KEY = "work/book/many_situations/cell-scratch"
SOURCE = """\
# {name} stays in a comment
class Agent:
    def choose(self):
        return dict(PAY=1, NEXT=2)
print("PAY", f"PAY {{{table}.shape}}", Agent().choose(), {table}.ndim)"""
OLD_TEXT, NEW_TEXT = (SOURCE.format(name="PAY", table=name) for name in ("PAY", "REWARDS"))


@pytest.mark.parametrize("store", ["browser", "file"])
def test_version_2_edit_is_migrated_once_and_its_original_is_kept(tab, store, tmp_path):
    page = disable_mathjax(tab)
    record = {"text": OLD_TEXT, "base": "", "earlier": []}
    page.goto("book/review.html")
    if store == "browser":
        storage_key = f"action-value-methods@/course/bandits/:{KEY}"
        page.evaluate("item => localStorage.setItem(...item)", [storage_key, json.dumps(record)])
    else:
        saved_work = {"format": "action-value-methods", "version": 1, "records": {KEY: record}}
        (path := tmp_path / "work.json").write_text(json.dumps(saved_work))
        page.locator(".saved-work input").set_input_files(path)
        expect(page.locator(".saved-work")).to_contain_text("is loaded")

    page.goto("book/many_situations.html")
    cell = page.locator("#cell-scratch")
    expect(cell.get_by_role("textbox")).to_be_visible()
    assert get_editor_text(cell) == NEW_TEXT
    assert run_and_read_output(cell, None) == "PAY PAY (2, 2) {'PAY': 1, 'NEXT': 2} 2"
    click_button(cell, "Earlier version")
    assert get_editor_text(cell) == OLD_TEXT

    set_editor_text(cell, "PAY = 1")
    page.reload()
    expect(cell.get_by_role("textbox")).to_have_text("PAY = 1")
