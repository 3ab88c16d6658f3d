"""The welcome page's game, and its fallbacks when Python cannot start."""

import pytest
from playwright.sync_api import expect

from tests.page.support import get_canvas_pixels, get_chart_description, wait_until_idle

WELCOME_URL = "book/welcome.html"


def test_game_hides_true_values_reports_rewards_and_restarts(tab):
    page = tab
    page.goto(f"{WELCOME_URL}?game.pulls=" + "-".join("1" * 29))
    game = page.locator(".explorer")
    status, legend = game.get_by_role("status"), game.locator(".chart-legend")
    expect(status).to_contain_text("with 29 of your 30 coins")
    expect(legend).not_to_contain_text("True value")
    game.get_by_role("button", name="Arm 2").press("Enter")
    expect(legend).to_contain_text("True value")
    expect(status).to_contain_text("ε-greedy")
    expect(status).to_contain_text("Press New sample")
    reward = get_chart_description(game)["panels"][0]["marks"][1]["y"][-1]
    expect(game.locator(".chart-working")).to_contain_text(
        f"Arm 2 paid {reward:.2f}".replace("-", "−")
    )
    expect(game.get_by_role("button", name="Arm 2")).to_be_disabled()
    plot = game.locator(".u-over").first
    plot.hover(position={"x": plot.bounding_box()["width"] * 1.45 / 5.2, "y": 40})  # at 0.85
    expect(game.locator(".chart-tip div").first).to_have_text("Arm: 1")
    expect(game.locator(".chart-tip").first).not_to_contain_text(" at 0.")

    game.get_by_role("button", name="New sample").click()
    expect(status).to_contain_text("You have 30 coins")
    game.get_by_role("button", name="Arm 0").click()
    game.get_by_label("Show the true values").check()
    expect(status).to_contain_text("with 1 coin.")
    game.get_by_role("button", name="New sample").click()
    expect(status).to_contain_text("You have 30 coins")
    expect(game.get_by_label("Show the true values")).not_to_be_checked()


@pytest.mark.parametrize("message", ["make serve", "no WebAssembly"])
def test_game_reports_file_url_or_missing_webassembly(new_page, site, message):
    page = new_page(base_url=site.as_uri() + "/") if message == "make serve" else new_page()
    if message == "no WebAssembly":
        page.add_init_script("delete window.WebAssembly")
    page.goto(WELCOME_URL)
    game = page.locator(".explorer")
    expect(game.locator("canvas").first).to_be_visible()
    initial_pixels = get_canvas_pixels(game)
    game.get_by_role("button", name="Arm 0").click()
    expect(game).to_contain_text(message)
    wait_until_idle(game)
    assert get_canvas_pixels(game) == initial_pixels


@pytest.mark.parametrize("has_javascript", [True, False])
def test_game_shows_static_image_in_print_and_without_javascript(new_page, has_javascript):
    page = new_page(java_script_enabled=has_javascript)
    page.emulate_media(media="print" if has_javascript else "screen")
    page.goto(WELCOME_URL)
    game = page.locator(".explorer")
    assert game.locator("img").bounding_box()["width"] > 400
    text = game.inner_text()
    assert "with 30 coins. The best arm" in text and "Pull an arm" not in text
    expect(game.get_by_role("button")).to_have_count(0)
