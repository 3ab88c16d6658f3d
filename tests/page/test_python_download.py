"""The download of the Python runtime: its size, caching and failures."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.page.cells import get_output, run_and_read_output, run_cell
from tests.page.support import TIMEOUT_MS, disable_mathjax, wait_until_idle
from tools import browsing

CHAPTER_URL = "book/estimation.html"
ON_DEMAND_IMPORTS_SOURCE = """\
import collections, decimal, gzip, heapq, itertools, json, pprint, queue, sqlite3, timeit, tomllib
import numpy.testing, unittest.mock, xml.etree.ElementTree
from numpy.lib import recfunctions
np.testing.assert_allclose(np.fft.fft([1, 1]), [2, 0])
assert "arithmetic mean" in np.mean.__doc__
assert np.strings.upper("é".encode("cp1252").decode("cp1252")) == "É"
np.polynomial.Polynomial([2, 2])(3)
"""
LIST_CACHED_FILES_SCRIPT = """async () => {
    const getResult = (request) => new Promise((resolve, reject) =>
        Object.assign(request, {onsuccess: () => resolve(request.result), onerror: reject}));
    const [{name}] = await indexedDB.databases();
    const database = await getResult(indexedDB.open(name));
    const urls = await getResult(database.transaction("files").objectStore("files").getAllKeys());
    database.close();
    return urls.map((url) => url.split("/").pop());
}"""


def wait_until(page, condition):
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not condition():
        assert time.monotonic() < deadline, f"condition is still false after {TIMEOUT_MS} ms"
        page.wait_for_timeout(25)


def wait_until_cached(page, file_names):
    """A worker writes to IndexedDB after it has answered, and leaving the page aborts the write."""
    wait_until(page, lambda: {*file_names} <= {*page.evaluate(LIST_CACHED_FILES_SCRIPT)})


def pull_arm(page):
    game = page.locator(".explorer")
    game.get_by_role("button", name="Arm 1").click()
    return game


def get_python_file_names(requested_paths):
    return [
        path.name
        for path in requested_paths
        if re.search(r"/live/(python|library)-", path.as_posix())
    ]


@pytest.fixture(scope="module")
def first_visit(module_page, site):
    """The page after one pull, and the paths requested. Responses are gzipped, with `max-age=0`."""
    requested_paths = []
    with browsing.serve_site(
        site, requested_paths, browsing.ThrottledConnection(megabits_per_second=1e6)
    ) as base_url:
        page = module_page(base_url)
        page.goto("book/welcome.html")
        wait_until_idle(game := pull_arm(page))
        expect(game.locator(".live-message")).to_be_empty()
        wait_until_cached(page, get_python_file_names(requested_paths))
        yield disable_mathjax(page), requested_paths


def test_first_chart_needs_under_7_mb_and_no_extra_module(first_visit):
    _, requested_paths = first_visit
    assert sum(len(browsing.read_gzipped(path)) for path in requested_paths) < 7e6
    assert sorted(name[:7] for name in get_python_file_names(requested_paths)) == [
        "library",
        "python.",
    ]
    assert not any("mathjax" in path.parts for path in requested_paths)  # the page has no formula


def test_modules_are_fetched_on_import_and_cached(first_visit):
    page, requested_paths = first_visit
    for visit_index in range(2):
        requested_paths.clear()
        page.goto(CHAPTER_URL)
        explorer, scratch = page.locator(".explorer").first, page.locator("#cell-scratch")
        explorer.evaluate("figure => figure.explorer.python.start()")
        assert run_cell(scratch, ON_DEMAND_IMPORTS_SOURCE) == "ok", get_output(scratch).inner_text()
        expect(get_output(scratch)).to_have_text("np.float64(8.0)")
        file_names = get_python_file_names(requested_paths)
        assert all(name.endswith(".zip") for name in file_names)
        assert len({*file_names}) == len(file_names)
        assert (
            {"numpy.fft.zip", "sqlite3.zip"} <= {*file_names}
            if visit_index == 0
            else file_names == []
        )
        wait_until_cached(page, file_names)


def test_failed_module_download_is_reported_and_retried(first_visit, session_errors):
    page, _ = first_visit
    page.goto(CHAPTER_URL)
    scratch = page.locator("#cell-scratch")
    for response in ({"status": 503}, {"body": "<p>Sign in to this network"}):
        page.context.route("**/colorsys.zip", lambda route, _, a=response: route.fulfill(**a))
        assert run_cell(scratch, "import colorsys") == "error"
        expect(get_output(scratch)).to_contain_text("The page downloads colorsys when it is first")
        page.context.unroute("**/colorsys.zip")
    assert run_and_read_output(scratch, "import colorsys; colorsys.rgb_to_hsv(1, 0, 0)[2]") == "1"
    session_errors[:] = [error for error in session_errors if "503" not in error]


def test_stalled_or_truncated_download_is_retried_without_indexeddb(new_page, site):
    page, routes = new_page(), []
    (archive,) = site.glob("_static/live/python-*/*.xz")
    (script,) = site.glob("_static/live/download-*.js")
    patched_script = "indexedDB.open = () => { throw new Error() };" + script.read_text()
    page.context.route(
        f"**/{script.name}",
        lambda r: r.fulfill(body=patched_script, content_type="text/javascript"),
    )

    def stall_then_truncate(route):
        routes.append(route)
        if len(routes) == 2:
            route.fulfill(body=archive.read_bytes()[:1_000_000])
        elif len(routes) > 2:
            route.continue_()

    page.context.route(f"**/{archive.name}", stall_then_truncate)
    page.clock.pause_at(0)  # only the test moves the stall timer
    page.goto("book/welcome.html")
    badge = (game := pull_arm(page)).locator(".live-state")
    expect(badge).to_contain_text("Loading Python, ")
    wait_until(page, lambda: routes)
    page.clock.fast_forward(20_000)
    expect(badge).to_contain_text("stalled")
    game.get_by_role("button", name="Retry").click()
    page.clock.resume()
    expect(badge).to_have_text("Python is ready")  # the pending press has made a third request
    wait_until_idle(game)
    assert len(routes) == 3
    expect(game.locator(".live-message")).to_be_empty()
