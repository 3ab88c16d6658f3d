"""What an explorer shows when Python cannot be downloaded, or cannot start."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.cells import click_button
from tests.page.support import wait_until_idle

WELCOME_URL = "book/welcome.html"
GAME_LINK = f"{WELCOME_URL}?game.pulls=0-1-2"
ARCHIVE_PATTERN = "**/python.wasm.xz"
IPHONE_USER_AGENT = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_3 like Mac OS X) AppleWebKit/605.1.15"
IPAD_USER_AGENT = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15"
STACK_OVERFLOW = "Maximum call stack size exceeded"
# Runs `patch` in each Python worker before the worker's own script.
PATCH_WORKERS_SCRIPT = """{
    const createObjectURL = URL.createObjectURL;
    URL.createObjectURL = (blob) => createObjectURL(new Blob([`%s;`, blob], {type: blob.type}));
}"""


def fail_download(route):
    route.fulfill(body="<p>Sign in to this network")


def get_opacity(explorer, selector):
    return float(explorer.locator(selector).first.evaluate("e => getComputedStyle(e).opacity"))


def test_default_chart_is_dimmed_and_labelled_until_python_starts(new_page):
    page = new_page()
    page.context.route(ARCHIVE_PATTERN, fail_download)
    page.goto(GAME_LINK)
    game = page.locator(".explorer")
    message = game.locator(".live-message")
    expect(message).to_contain_text(re.compile("Check your connection.*for the default settings"))
    get_label_script = "panels => getComputedStyle(panels, '::after').content"
    assert "default settings" in game.locator(".chart-panels").evaluate(get_label_script)
    assert max(get_opacity(game, selector) for selector in (".chart-panel", ".chart-summary")) < 0.6
    page.context.unroute(ARCHIVE_PATTERN)
    game.scroll_into_view_if_needed()
    game.get_by_label("Show the true values").check()
    expect(game.get_by_role("status")).to_contain_text("with 3 coins")
    expect(message).to_be_empty()
    expect(game.locator(".chart-summary")).to_have_css("opacity", "1")


def test_chart_is_stale_only_while_controls_differ(new_page):
    page = new_page()
    page.add_init_script("delete window.WebAssembly")
    page.goto(GAME_LINK)
    game = page.locator(".explorer")
    expect(game).to_have_attribute("data-stale", "default")
    wait_until_idle(game)
    click_button(game, "Reset")
    assert game.get_attribute("data-stale") is None
    game.get_by_label("Show the true values").check()
    expect(game).to_have_attribute("data-stale", "default")


@pytest.mark.parametrize("retry_button", ["Retry", "Arm 1"])
def test_retry_clears_uncounted_press_message(new_page, retry_button):
    page = new_page()
    page.context.route(ARCHIVE_PATTERN, fail_download)
    page.goto(WELCOME_URL)
    game = page.locator(".explorer")
    message = game.locator(".live-message")
    game.scroll_into_view_if_needed()
    expect(message).to_contain_text("Check your connection")
    click_button(game, "Arm 0")
    expect(message).to_contain_text("That press was not counted")
    page.context.route(ARCHIVE_PATTERN, lambda route: None)  # the retry stays in progress
    click_button(game, retry_button)
    expect(game.locator(".live-state")).to_contain_text(re.compile("Loading|stalled"))
    expect(message).to_be_empty()


@pytest.mark.parametrize(
    ("user_agent", "function", "cause", "advice"),
    [
        (IPHONE_USER_AGENT, "instantiateStreaming", STACK_OVERFLOW, "update iOS"),
        (
            IPAD_USER_AGENT,
            "instantiate",
            STACK_OVERFLOW,
            "update iOS",
        ),  # Pyodide leaves this one unhandled
        (None, "instantiateStreaming", "invalid opcode", "Update the browser"),
        (None, "instantiateStreaming", "Out of memory", "Close some other tabs"),
    ],
    ids=["iphone", "ipad", "old browser", "memory"],
)
def test_start_failure_names_its_cause(new_page, page_errors, user_agent, function, cause, advice):
    page = new_page(user_agent=user_agent, has_touch=bool(user_agent))
    patch = f"WebAssembly.{function} = async () => {{ throw new RangeError('{cause}') }}"
    page.add_init_script(PATCH_WORKERS_SCRIPT % patch)
    page.goto(GAME_LINK)
    message = page.locator(".explorer .live-message")
    expect(message).to_contain_text(re.compile(f"was downloaded.*{cause}.*{advice}"))
    expect(message).not_to_contain_text("connection")
    page.close()
    assert not any("outside request" in error for error in page_errors)
    page_errors.clear()  # Pyodide logs the injected error
