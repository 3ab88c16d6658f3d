"""Fixtures that run Firefox and WebKit under WebDriver, with no network but loopback."""

import shutil
from pathlib import Path

import pytest
from selenium import webdriver

from tests.browsers.driver import PageDriver
from tools import browsing


def require_executable(name):
    if not (path := shutil.which(name)):
        pytest.fail(f"{name} is missing. See docs/maintainers.md for what to install.", False)
    return path


def start_firefox(home_directory):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or require_executable("firefox")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(home_directory))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(require_executable("geckodriver")))


def start_webkit(home_directory):
    """Start WebKit in a private window. It saves downloads in $HOME."""
    service = webdriver.WebKitGTKService(require_executable("WebKitWebDriver"))
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


@pytest.fixture(scope="session")
def requested_paths():
    """The paths of the files requested from the server."""
    return []


@pytest.fixture(scope="session", params=[start_firefox, start_webkit])
def page(request, site, requested_paths, tmp_path_factory):
    """One browser for all tests, so that Python is downloaded once."""
    _header, *routes = Path("/proc/net/route").read_text().splitlines()
    if routes:
        pytest.fail("Run `make test-browsers`, which cuts the browsers off the network.", False)
    home_directory = tmp_path_factory.mktemp("home")
    # Not to throttle, but for its `max-age=0`, which makes cached responses stale.
    connection = browsing.ThrottledConnection(megabits_per_second=1e6)
    with (
        pytest.MonkeyPatch.context() as monkeypatch,
        browsing.serve_site(site, requested_paths, connection) as base_url,
    ):
        monkeypatch.setenv("HOME", str(home_directory))
        monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
        monkeypatch.setenv("SE_OFFLINE", "true")
        with request.param(home_directory) as driver:
            driver.set_window_size(1366, 900)
            yield PageDriver(driver, base_url, home_directory)
