"""Work and progress that format version 2 saved, in the browser or to a file, open whole.

The pages of commit d669517 wrote the files in `fixtures/version_2`, on 4 January 2027. Never
regenerate them. `explorers.py` follows the links in the same directory.
"""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.page.cells import click_button, expand_all, get_editor_text
from tests.page.support import disable_mathjax, stall_python_download

FIXTURE_DIRECTORY = Path(__file__).parent / "fixtures" / "version_2"
SAVED_FILE = FIXTURE_DIRECTORY / "saved_work.json"
RECORDS = json.loads(SAVED_FILE.read_bytes())["records"]
CHAPTER, REVIEW = "book/estimation.html", "book/review.html"


@pytest.fixture(params=["browser", "file"])
def page(request, new_page):
    """The review page two days later, with the records from `localStorage` or from the file."""
    page = disable_mathjax(stall_python_download(new_page()))
    page.clock.set_fixed_time(datetime(2027, 1, 6, 12, tzinfo=UTC))
    page.goto(REVIEW)
    if request.param == "browser":
        items = json.loads((FIXTURE_DIRECTORY / "local_storage.json").read_bytes())
        page.evaluate("items => Object.assign(localStorage, items)", items)
        page.reload()
    else:
        page.locator(".saved-work input").set_input_files(SAVED_FILE)
        expect(page.locator(".saved-work")).to_contain_text("is loaded")
    return page


def test_progress_is_reviewed_and_every_record_is_exported_unchanged(page):
    expect(page.locator(".review-state")).to_contain_text("4 questions to go")
    expect(page.locator(".missed-exercises a")).to_have_count(2)  # one on paper, one in code
    with page.expect_download() as download:
        click_button(page, "Save to a file")
    assert json.loads(download.value.path().read_bytes())["records"] == RECORDS


def test_the_chapter_shows_every_answer_text_and_verdict(page):
    page.goto(CHAPTER)
    expand_all(page)
    for name, text, result in (
        ("next-estimate", "4,65", "passed"),
        ("true-value", "9.3", "failed"),
    ):
        question = page.locator(f"#question-{name}")
        expect(question.get_by_role("textbox")).to_have_value(text)
        expect(question).to_have_attribute("data-result", result)
    for name in ("twice-as-accurate", "which-clock"):
        expect(page.locator(f"#question-{name} input").nth(1)).to_be_checked()
    # Version 2 accepted 384.6 here. The pass stands, although that answer is now wrong.
    expect(page.locator("#question-how-many-normal")).to_have_attribute("data-result", "passed")

    for key, record in RECORDS.items():
        if not key.startswith("work/"):
            continue
        name = key.rpartition("/")[2]
        cell = page.locator(f"#{name}") if name.startswith("cell-") else get_exercise(page, name)
        expect(cell.get_by_role("textbox")).to_be_visible()
        assert get_editor_text(cell) == record["text"]
        if verdict := record.get("verdict"):
            expect(cell).to_have_attribute(
                "data-result", "passed" if verdict["passed"] else "failed"
            )
    expect(page.locator(".stray")).to_have_count(0)
    click_button(get_exercise(page, "update"), "Earlier version")
    assert get_editor_text(get_exercise(page, "update")) == "first_try = 1"


def get_exercise(page, name):
    return page.locator(".code-exercise", has=page.get_by_label(f"Your code for {name}."))
