"""Explorers recover after Python's download has failed."""

import re

from playwright.sync_api import expect

from tests.page.gallery.support import (
    DEFAULT_SUMMARY,
    GALLERY_GROUP,
    GALLERY_PATH,
    find_button,
    wait_for_summary,
)
from tests.page.support import wait_until_idle

pytestmark = GALLERY_GROUP


DOWNLOAD_FAILURES = [
    ("*.wasm*", {"status": 503}),
    ("*.wasm*", {"body": "<p>"}),
    ("download-*", {"status": 404}),
]


def test_explorers_recover_from_failed_downloads_without_losing_presses(
    new_page, gallery_url, page_errors
):
    page = new_page(base_url=gallery_url)
    first, second = (page.locator(".explorer").nth(index) for index in (0, 1))
    sent_responses = []
    # Routes accumulate, since an automatic retry could succeed between two failures.
    for attempt, (pattern, response) in enumerate(DOWNLOAD_FAILURES):
        page.context.route(
            f"**/{pattern}",
            lambda route, _, a=response: (sent_responses.append(a), route.fulfill(**a)),
        )
        if attempt == 0:
            page.goto(GALLERY_PATH + "?everything.keys=1")
        wait_until_idle(first)
        find_button(first, "A").click()
        expect(first.locator(".live-message")).to_contain_text("not counted")
        wait_for_summary(first, DEFAULT_SUMMARY)
        assert response in sent_responses
        assert not re.search(r"HTTP|wasm|\.js|WebAssembly|Error|worker", first.inner_text())
    for pattern in {pattern for pattern, _ in DOWNLOAD_FAILURES}:
        page.context.unroute(f"**/{pattern}")
    assert not any("outside request" in error for error in page_errors)
    page_errors.clear()
    second.get_by_label("Size").press("ArrowRight")
    wait_for_summary(first, "Got 1 1 0 a False (1,) 0.")
    expect(first.locator(".live-message")).to_be_empty()
    expect(page).to_have_url(re.compile(r"keys=1&refined.size=2"))
    # An HTTP error may have been in flight when the list was cleared.
    page_errors[:] = [error for error in page_errors if not re.search("status of (404|503)", error)]
