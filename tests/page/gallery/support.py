"""Constants and helpers for the tests that use the gallery page."""

import pytest
from playwright.sync_api import expect

from tests.page.support import wait_until_idle

GALLERY_PATH = "book/gallery.html"
DEFAULT_SUMMARY = "Got 1 1 0 a False () 0."
# One worker runs all these tests, so that the gallery is built once.
GALLERY_GROUP = pytest.mark.xdist_group("gallery")


def find_button(parent, name):
    return parent.get_by_role("button", name=name, exact=True)


def wait_for_summary(explorer, summary):
    expect(explorer.locator(".chart-summary")).to_contain_text(summary)
    wait_until_idle(explorer)
