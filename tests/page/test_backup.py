"""The request for persistent storage, and the offer of a backup file where it is denied."""

import json
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.page.cells import click_button, set_editor_text
from tests.page.support import disable_mathjax, find_accessibility_violations, stall_python_download
from tests.questions.support import get_questions

CHAPTER_URL = "book/estimation.html"
START_TIME = datetime(2027, 3, 1, 12)
STUB_STORAGE_SCRIPT = """
    window.requestCount = 0;
    navigator.storage.persisted = async () => false;
    navigator.storage.persist = () => (requestCount++, %s);
"""
DENIED, GRANTED = "Promise.resolve(false)", "Promise.resolve(true)"
PENDING = "new Promise(() => {})"  # as while Firefox shows its prompt
NUMBER_QUESTIONS = [
    question
    for question in get_questions("estimation").values()
    if question.is_standalone and hasattr(question.version(0), "answer")
]


@pytest.fixture
def open_chapter(new_page):
    def open_with_script(init_script):
        page = disable_mathjax(stall_python_download(new_page()))
        page.clock.set_fixed_time(START_TIME)
        page.add_init_script(init_script)
        page.goto(CHAPTER_URL)
        return page

    return open_with_script


def edit_code(page, text="x = 1"):
    set_editor_text(page.locator(".code-exercise").first, text, typed=True)


def answer_correctly(page, question):
    textbox = page.locator(f"#question-{question.name}").get_by_role("textbox")
    textbox.fill(str(question.version(0).answer))
    textbox.press("Enter")


def test_persistence_is_requested_on_first_edit_and_grant_hides_offer(open_chapter):
    page = open_chapter(STUB_STORAGE_SCRIPT % GRANTED)
    assert page.evaluate("requestCount") == 0
    edit_code(page)
    for question in NUMBER_QUESTIONS:
        answer_correctly(page, question)
    assert page.evaluate("requestCount") == 1
    expect(page.locator(".backup-offer")).to_have_count(0)


@pytest.mark.parametrize(
    "init_script",
    [
        STUB_STORAGE_SCRIPT % DENIED,
        STUB_STORAGE_SCRIPT % PENDING,
        "delete Navigator.prototype.storage",
    ],
    ids=["refused", "unanswered", "plain http"],
)
def test_backup_is_offered_for_new_work_without_persistence(open_chapter, init_script):
    page = open_chapter(init_script)
    offer = page.locator(".backup-offer")
    expect(offer).to_have_count(0)
    edit_code(page)
    expect(offer).to_contain_text("seven days")
    expect(offer).not_to_be_in_viewport()  # typing is not interrupted
    with page.expect_download() as download:
        click_button(offer, "Save a backup")
    records = json.loads(download.value.path().read_bytes())["records"]
    assert [record["text"] for record in records.values()] == ["x = 1"]
    expect(page.locator(".backup-saved")).to_be_focused()
    expect(offer).to_have_count(0)
    edit_code(page, "x = 2")
    page.goto("book/review.html")
    expect(page.locator(".review + .backup-offer")).to_be_visible()
    assert find_accessibility_violations(page) == []
    click_button(page, "Clear everything")
    click_button(page, "Yes, clear everything")
    expect(offer).to_have_count(0)


def test_request_and_reminder_repeat_at_most_every_six_days(open_chapter):
    page = open_chapter(STUB_STORAGE_SCRIPT % DENIED)
    reminder = page.locator(".question + .backup-offer")
    for question in NUMBER_QUESTIONS[:5]:
        expect(reminder).to_have_count(0)
        answer_correctly(page, question)
    click_button(reminder, "Not now")
    expect(reminder).to_have_count(0)
    for day, expected_count in ((5, 0), (6, 1)):
        page.clock.set_fixed_time(START_TIME + timedelta(days=day))
        page.reload()
        answer_correctly(page, NUMBER_QUESTIONS[0])
        expect(reminder).to_have_count(expected_count)
        assert page.evaluate("requestCount") == expected_count
