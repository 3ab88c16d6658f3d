"""Fixtures that share Python's start-up between tests. For a first visit, use `new_page`."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tools import browsing

pytest.register_assert_rewrite("tests.page.explorers", "tests.page.layout", "tests.page.listings")


@pytest.fixture(scope="session")
def session_errors():
    return []


@pytest.fixture(autouse=True)
def fail_on_session_errors(session_errors):
    """Fail the test during which a console error or external request occurred, and no later one."""
    yield
    errors, session_errors[:] = session_errors[:], []
    assert errors == []


@pytest.fixture(scope="module")
def module_page(browser, session_errors):
    """A function that opens a blank page in a new context, which lasts for the module."""
    with ExitStack() as contexts:
        yield lambda url, **options: contexts.enter_context(
            browsing.create_isolated_context(browser, url, session_errors, **options)
        ).new_page()


@pytest.fixture(scope="session")
def warm_tab(browser, base_url, session_errors):
    """The welcome page, left open. Its Python is unpacked and compiled for all later tabs."""
    context = browsing.create_isolated_context(
        browser, base_url, session_errors, reduced_motion="reduce"
    )
    page = context.new_page()
    page.goto("book/welcome.html")
    page.locator(".explorer").scroll_into_view_if_needed()
    expect(page.locator(".live-state")).to_have_text("Python is ready")
    return page


def _open_tab(warm_tab):
    """Yield a blank tab with empty storage. Add routes to the tab: its context outlives it."""
    warm_tab.evaluate("localStorage.clear()")
    context, existing_pages = warm_tab.context, warm_tab.context.pages
    yield context.new_page()
    for page in context.pages:
        if page not in existing_pages:
            page.close()


tab = pytest.fixture(_open_tab)
module_tab = pytest.fixture(_open_tab, scope="module")
