"""An explorer's controls, results and links."""

import re

import pytest
from playwright.sync_api import expect

from bandit_lib.widgets.controls import CONTROL_TYPES
from tests.page.gallery.support import DEFAULT_SUMMARY, GALLERY_GROUP, find_button, wait_for_summary
from tests.page.support import get_canvas_pixels, get_chart_description

pytestmark = GALLERY_GROUP


def get_query_string(page):
    return page.evaluate("location.search")


def test_python_starts_lazily_and_coalesces_pending_input(page):
    assert page.workers == []
    routes, explorer = [], page.locator("#explorer-everything")
    page.context.route("**/*.wasm*", lambda route: routes.append(route), times=1)
    explorer.evaluate("f => f.addEventListener('drawn', () => (f.draws = (f.draws ?? 0) + 1))")
    slider = explorer.get_by_label("Height")
    slider.focus()
    initial_pixels, chart = get_canvas_pixels(explorer), explorer.locator("bandit-chart")
    offset = chart.bounding_box()["y"] - slider.bounding_box()["y"]
    for key in ("End", "Home", "ArrowRight", "ArrowRight"):
        slider.press(key)
    find_button(explorer, "A").click()
    expect(find_button(explorer, "B")).to_be_disabled()  # only one press may be pending
    expect(explorer.locator(".live-state")).to_contain_text("Python")
    assert (explorer.get_attribute("aria-busy"), get_canvas_pixels(explorer)) == (
        "true",
        initial_pixels,
    )
    while not routes:
        page.wait_for_timeout(50)
    routes[0].continue_()
    wait_for_summary(explorer, "Got 2 1 0 a False (0,) 0.")
    assert explorer.evaluate("f => f.draws") == 1 and get_canvas_pixels(explorer) != initial_pixels
    assert chart.bounding_box()["y"] - slider.bounding_box()["y"] == pytest.approx(offset, abs=1)


KEYBOARD_CASES = {  # the label to focus, the keys to press, and the expected summary
    "slider": ("Scale", ["ArrowRight"], "Got 1 10 0 a False () 0."),
    "stepper": ("Next", ["Enter"] * 4 + ["Shift+Tab", "Space"], "Got 1 1 2 a False () 0."),
    "dropdown": ("Choice", ["ArrowDown"], "Got 1 1 0 b False () 0."),
    "checkbox": ("Tick", ["Space"], "Got 1 1 0 a True () 0."),
    "presses": ("A", ["Enter", "Tab", *["Enter"] * 3], "Got 1 1 0 a False (0, 1, 1) 0."),
}


@pytest.mark.parametrize("kind", CONTROL_TYPES)
def test_control_works_by_keyboard_and_round_trips_through_link(page, explorer, kind):
    name, keys, summary = KEYBOARD_CASES[kind]
    control = explorer.locator(f".control-{kind}")
    control.get_by_label(name, exact=True).or_(find_button(control, name)).focus()
    for key in keys:
        page.keyboard.press(key)
    wait_for_summary(explorer, summary)
    find_button(explorer, "Copy link").or_(find_button(explorer, "Copied")).click()
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.endswith("#explorer-everything")
    find_button(explorer, "Reset").click()
    wait_for_summary(explorer, DEFAULT_SUMMARY)
    navigate_to(page, link)
    wait_for_summary(explorer, summary)


def navigate_to(page, link):
    page.evaluate(
        "link => { history.pushState(null, '', link); history.pushState(null, '') }", link
    )
    page.go_back()


def test_subclassed_and_masked_series_are_drawn_with_tooltips(explorer):
    explorer.get_by_label("Height").press("ArrowRight")
    wait_for_summary(explorer, "Got 2")
    assert get_chart_description(explorer)["panels"][0]["marks"][1]["y"][4:7] == [4, None, 6]
    overlay = explorer.locator(".u-over")
    overlay.hover(position={"x": 0.3 * overlay.bounding_box()["width"], "y": 50})
    expect(explorer.locator(".chart-tip div")).to_have_text(["x: 3", "Mine: 6", "Plain: 3"])


def test_working_caption_and_alt_text_follow_settings(explorer):
    explorer.get_by_label("Height").press("ArrowRight")
    find_button(explorer, "Next").click()
    wait_for_summary(explorer, "Got 2 1 1")
    expect(explorer.locator(".chart-working p")).to_have_text(["Step 1 <b>", "1 + 1 = 2"])
    assert "A height of 2 at step 1." in explorer.locator("figcaption").inner_text()
    expect(explorer.locator("img")).to_have_attribute("alt", "A line of slope 2.")


def test_exception_is_reported_and_chart_is_unchanged(explorer):
    before = get_canvas_pixels(explorer)
    explorer.get_by_label("Height").press("End")
    expect(explorer.get_by_role("alert")).to_contain_text("ValueError: too <high>")
    wait_for_summary(explorer, DEFAULT_SUMMARY)
    assert get_canvas_pixels(explorer) == before
    find_button(explorer, "Reset").click()
    expect(explorer.locator(".live-message")).to_be_empty()


@pytest.mark.parametrize(
    "setting",
    ["height=10", "height=NaN", "height=", "choice=7", "seed=-1", "choice=<img src=x>", "keys=2"],
)
def test_invalid_setting_is_ignored_and_removed_from_url(page, explorer, setting):
    navigate_to(page, f"?everything.{setting}&everything.tick=true")
    wait_for_summary(explorer, "Got 1 1 0 a True () 0.")
    expect(explorer.get_by_role("alert")).to_contain_text("ignored")
    assert (
        get_query_string(page) == "?everything.tick=true" and explorer.locator("img").count() == 1
    )
    find_button(explorer, "Reset").click()
    expect(page).to_have_url(re.compile(r"html(#.*)?$"))
    expect(explorer.locator(".live-message")).to_be_empty()


def test_history_navigation_keeps_chart_and_url_in_sync(page, explorer):
    slider = explorer.get_by_label("Height")
    slider.press("ArrowRight")
    page.locator(".bd-toc a[href='#later']").click()
    slider.press("ArrowRight")
    expect(page).to_have_url(re.compile(r"height=3#later"))
    for navigate, height in ((page.go_back, 2), (page.go_forward, 3)):
        navigate()
        wait_for_summary(explorer, f"Got {height}")
        assert (get_query_string(page), slider.input_value()) == (
            f"?everything.height={height}",
            str(height),
        )


def test_user_function_overrides_explorer_function(explorer):
    explorer.evaluate("""figure => {
        const chart = figure.querySelector("bandit-chart").description;
        return figure.explorer.use(async (settings) => ({chart: {...chart, summary: settings}}));
    }""")
    explorer.get_by_label("Tick").check()
    wait_for_summary(explorer, '"tick":true')
    explorer.evaluate("figure => figure.explorer.use(null)")
    wait_for_summary(explorer, "Got 1 1 0 a True () 0.")


def test_rough_chart_is_drawn_first_and_refinement_does_not_block_input(page):
    explorer = page.locator("#explorer-refined")
    explorer.evaluate("""figure => {
        figure.seen = [];
        const summary = figure.querySelector(".chart-summary");
        const note = () => figure.seen.push([summary.textContent, figure.ariaBusy]);
        figure.addEventListener("drawn", note);
    }""")
    slider = explorer.get_by_label("Size")
    slider.press("ArrowRight")
    wait_for_summary(explorer, "Full 2")
    assert explorer.evaluate("figure => figure.seen") == [["Rough 2", "true"], ["Full 2", "true"]]
    assert len(get_chart_description(explorer)["panels"][0]["marks"][0]["x"]) < 5000
    for key, summary in (("End", "Rough 10"), ("Home", "Rough 0")):
        slider.press(key)
        expect(explorer.get_by_role("status")).to_have_text(summary)
        expect(explorer).to_have_attribute("data-rough", "")
    page.reload()  # ends the refinement
