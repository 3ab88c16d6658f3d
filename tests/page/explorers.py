"""Assertions on the explorers of a chapter, for `test_every_page.py`."""

import json
from urllib.parse import parse_qsl

import numpy as np
from playwright.sync_api import expect

from live.browser.page_api import Page
from tests.page.support import CHAPTERS, FIXTURE_DIRECTORY

# Query strings that released versions wrote: with intermediate values, then with each extreme.
VERSION_1_LINKS = json.loads((FIXTURE_DIRECTORY / "version_1/links.json").read_text("utf-8"))
VERSION_2_LINKS = json.loads((FIXTURE_DIRECTORY / "version_2/links.json").read_text("utf-8"))

# Draws a new sample, sets each control to its extremes, and resets. Returns every chart.
SWEEP_CONTROLS_SCRIPT = """async (figure) => {
    const {spec, defaults} = figure.explorer, chart = figure.querySelector("bandit-chart");
    const press = (action) => figure.querySelector(`[data-action=${action}]`).click();
    const paint = () => [...chart.querySelectorAll("canvas")].map((c) => c.toDataURL()).join();
    const built = JSON.parse(chart.dataset.chart), stops = [];
    const stop = async (changes) => {
        const wasBusy = figure.ariaBusy === "true";
        while (figure.ariaBusy === "true") await new Promise((go) => setTimeout(go, 4));
        const [message, status] = [".live-message", "[role=status]"].map(
            (part) => figure.querySelector(part).textContent);
        const settings = {...defaults, ...changes};
        stops.push({settings, chart: chart.description, message, status, wasBusy});
    };
    const pictures = new Set();
    press("reset");
    if (spec.random) { press("sample"); await stop({seed: 1}) }
    for (const [index, {name, kind, value, base, extremes, options}] of spec.controls.entries()) {
        const box = figure.querySelectorAll(".control")[index];
        const input = box.querySelector("input, select");
        const values =
            kind === "presses" ? options.map((_, n) => extremes[1].slice(0, n + 1)) : extremes;
        press("reset");
        for (const next of values.filter((each) => each !== value)) {
            if (kind === "presses") box.querySelectorAll("button")[next.at(-1)].click();
            else if (kind === "checkbox") input.click();
            else {
                if (kind === "dropdown") input.selectedIndex = next;
                else input.value = base ? Math.log(next) / Math.log(base) : next;
                input.dispatchEvent(new Event("input", {bubbles: true}));
            }
            await stop({[name]: next});
        }
        if (!pictures.size) pictures.add(paint());
    }
    press("reset");
    await stop({});
    const asLists = (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value);
    return JSON.stringify({spec, built, stops, repainted: !pictures.has(paint())}, asLists);
}"""
READ_LINK_SETTINGS_SCRIPT = """([query, follow]) => {
    history.replaceState(null, "", query);
    if (follow) dispatchEvent(new Event("popstate"));
    return Object.fromEntries([...document.querySelectorAll(".explorer")].flatMap(({explorer}) => {
        const settings = follow ? explorer.settings : explorer.address.read().settings;
        return explorer.controls.map(
            (c) => [`${explorer.spec.name}.${c.name}`, c.write(settings[c.name])]);
    }));
}"""
# Scrolls each summary's second line to the bottom of the viewport. Returns the pixels by which the
# header overlaps the controls, or the controls overlap the panels.
MEASURE_OVERLAP_SCRIPT = """() => [...document.querySelectorAll(".explorer")].map((figure) => {
    const box = (part, root = figure) => root.querySelector(part).getBoundingClientRect();
    scrollBy({top: box(".chart-summary").top + 40 - innerHeight, behavior: "instant"});
    const [header, controls] = [box(".bd-header-article", document), box("explorer-controls")];
    const overlaps = [header.bottom - controls.top, controls.bottom - box(".chart-panels").top];
    return [figure.id, Math.round(Math.max(...overlaps))];
})"""


def assert_charts_close(actual, expected, digits):
    for text_key in ("summary", "caption", "working"):
        assert actual[text_key] == expected[text_key]
    for actual_panel, expected_panel in zip(actual["panels"], expected["panels"], strict=True):
        for actual_shape, expected_shape in zip(
            actual_panel["marks"], expected_panel["marks"], strict=True
        ):
            for key in expected_shape.keys() & {"x", "y", "low", "high", "at"}:
                actual_values, expected_values = (
                    np.array(shape[key], dtype=float) for shape in (actual_shape, expected_shape)
                )
                expected_values = np.where(np.isfinite(expected_values), expected_values, np.nan)
                np.testing.assert_allclose(
                    actual_values, expected_values, rtol=10.0**-digits, atol=1e-9
                )


def assert_released_links_parse(page, chapter):
    for index, query in enumerate(
        VERSION_1_LINKS.get(chapter, []) + VERSION_2_LINKS.get(chapter, [])
    ):
        # Only the first link is navigated to. The others are parsed, without computing a chart.
        settings = page.evaluate(READ_LINK_SETTINGS_SCRIPT, [query, index == 0])
        expected = dict(parse_qsl(query[1:]))
        assert {key: settings.get(key) for key in expected} == expected


def assert_charts_match_cpython(page, chapter):
    explorer_count = sum(cell.source.count("bl.Explorer(") for cell in CHAPTERS[chapter])
    expect(page.locator(".explorer")).to_have_count(explorer_count)
    explore = Page(page.locator("#live-program").text_content(), lambda *_: None).compute_chart
    for explorer in page.locator(".explorer").all():
        sweep = json.loads(explorer.evaluate(SWEEP_CONTROLS_SCRIPT))
        for snapshot in sweep["stops"]:
            expected = explore(sweep["spec"]["package"], json.dumps(snapshot["settings"]))["chart"]
            assert (snapshot["wasBusy"], snapshot["message"]) == (True, ""), snapshot["settings"]
            assert snapshot["status"] == expected["summary"]
            assert_charts_close(snapshot["chart"], expected, digits=7)
        assert sweep["repainted"]
        # The initial chart came from the build's kernel, rounded to four digits.
        assert_charts_close(sweep["stops"][-1]["chart"], sweep["built"], digits=3)


def assert_controls_do_not_overlap(page):
    assert {
        name: overlap for name, overlap in page.evaluate(MEASURE_OVERLAP_SCRIPT) if overlap > 0
    } == {}
