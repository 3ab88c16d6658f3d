"""Fixtures for the tests that need the built book or a browser."""

import os

import pytest
from playwright.sync_api import sync_playwright

from tools import browsing

NO_BROWSER_REASON = "no Chromium"
# Tabs in one process share compiled WebAssembly. Pages are too short-lived to gain from TurboFan.
CHROMIUM_FLAGS = ["--process-per-site", "--js-flags=--no-turbofan"]


@pytest.fixture(scope="session")
def site():
    """The directory of the built book."""
    if not (browsing.SITE_DIRECTORY / "index.html").exists():
        pytest.fail("The book is not built. Run `make book` first, or `make test`.", pytrace=False)
    return browsing.SITE_DIRECTORY


@pytest.fixture(scope="session")
def base_url(site):
    """The URL of the served book, which has a sub-path."""
    with browsing.serve_site(site) as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = browsing.find_chromium(playwright)
        if chromium is None and os.environ.get("CI"):
            pytest.fail(f"CI may not skip browser tests. {browsing.CHROMIUM_INSTALL_HINT}")
        if chromium is None:
            pytest.skip(NO_BROWSER_REASON)
        yield browsing.launch_chromium(playwright, chromium, *CHROMIUM_FLAGS)


@pytest.fixture
def page_errors():
    """Console errors and external requests. The test fails unless the list ends empty."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def new_page(browser, base_url, page_errors):
    """A function that opens a blank page in a new context, given its base URL and options."""
    contexts = []

    def open_page(base_url=base_url, **options):
        contexts.append(browsing.create_isolated_context(browser, base_url, page_errors, **options))
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="deselect the tests marked thorough")


def needs_site(item):
    return not {"site", "browser"}.isdisjoint(getattr(item, "fixturenames", ()))


def has_xdist_group(item):
    return item.get_closest_marker("xdist_group") is not None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]
    # Browser tests run after the notebooks, which cannot run under Playwright's event loop. Tests
    # with an explicit xdist group run last, so that the workers finish together.
    items.sort(key=lambda item: (needs_site(item), has_xdist_group(item)))
    for item in items:
        if needs_site(item):
            item.add_marker("site")
        # A file's tests share a kernel or a page, and so a worker.
        if not has_xdist_group(item):
            file_path = item.nodeid.partition("::")[0]
            item.add_marker(
                pytest.mark.xdist_group(f"{file_path}+site" if needs_site(item) else file_path)
            )


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_sessionfinish(session):
    result = yield
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = reporter.stats.get("skipped", []) if reporter else []
    if count := sum(NO_BROWSER_REASON in str(report.longrepr) for report in skipped):
        reporter.write_line(
            f"Skipped {count} browser tests (live pages, layout, JupyterLab): no Chromium was "
            f"found. {browsing.CHROMIUM_INSTALL_HINT}",
            yellow=True,
        )
    return result
