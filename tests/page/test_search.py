"""The site search: its index, its results and their links."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.page.support import (
    BUILT_PAGES_GROUP,
    DESKTOP_VIEWPORT,
    parse_html,
    stall_python_download,
)


@pytest.fixture(scope="module")
def page(module_tab):
    module_tab.set_viewport_size(DESKTOP_VIEWPORT)
    return stall_python_download(module_tab)


@pytest.fixture(scope="module")
def search_index(site):
    script = (site / "_static/passages.js").read_text("utf-8")
    return json.loads(script[script.index("[") : -1])


def search(page, query):
    if "/search.html" not in page.url:
        page.goto("search.html")
    (field := page.locator(".bd-search-container input")).clear()
    field.press_sequentially(query)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator(".search-summary")).to_be_visible()
    return page.locator("#search-results li")


@BUILT_PAGES_GROUP
def test_index_anchors_exist_and_exclude_solutions(site, search_index):
    for entry in search_index:
        document = parse_html(site / entry["link"])
        anchors = {tag["id"] for tag in document.select("[id]")}
        collapsed_anchors = {tag["id"] for tag in document.select(".dropdown [id], details [id]")}
        for topic in entry["topics"]:
            linked_anchors = {topic["anchor"], *(passage[0] for passage in topic["passages"])}
            assert linked_anchors <= anchors - collapsed_anchors, (
                f"{entry['link']}: {topic['name']}"
            )


def test_results_are_typeset_and_link_to_passage(page):
    results = search(page, "Robbins")
    expect(page.locator("#search-results .math:not(:has(mjx-container))")).to_have_count(0)
    assert page.locator("#search-results mjx-container").count() > 0
    assert not re.findall(r'\\[a-z(]|\$|\{"', " ".join(results.all_inner_texts()))
    icon, field = (
        page.locator(f".bd-search-container form > {tag}").bounding_box() for tag in ("i", "input")
    )
    assert icon["x"] + icon["width"] <= field["x"]

    results.get_by_role("link", name="Theorem: Robbins-Monro").click()
    page.wait_for_url("**/convergence.html#*")
    page.evaluate("MathJax.startup.promise")
    expect(page.locator(":target")).to_be_in_viewport(ratio=0.5)


def test_search_icon_does_not_overlap_dialog_input(page):
    page.goto("book/review.html")
    page.keyboard.press("Control+k")
    icon, field = (page.locator(f"dialog form > {tag}").bounding_box() for tag in ("i", "input"))
    assert icon["x"] + icon["width"] <= field["x"]


def test_result_behind_prediction_is_revealed_without_referrer(site, search_index, page):
    link = "book/weighted_averages.html"
    document = parse_html(site / link)
    figure = document.select_one(".after-guess figure")
    query = " ".join(re.findall(r"[A-Za-z]{4,}", figure.select_one(".chart-words").text))
    result = search(page, query).locator(f'a[href="{link}#{figure["id"]}"]')
    page.goto(result.get_attribute("href"))  # which sends no referrer
    expect(page.locator(":target canvas").first).to_be_in_viewport()


@pytest.mark.parametrize(
    ("query", "link"),
    [
        ("epsilon greedy rule", "book/selection.html#"),
        ("running_estimates", "book/library.html#bandit_lib.running_estimates"),
        ("szepesvari", "book/"),
    ],
)
def test_search_matches_greek_letters_accents_and_identifiers(page, query, link):
    assert search(page, query).locator("a").first.get_attribute("href").startswith(link)


@pytest.mark.parametrize(
    "spellings",
    [("non-stationary", "nonstationary"), ("step size", "stepsize"), ("testbed", "test-bed")],
)
def test_search_ignores_hyphenation(page, spellings):
    links = []
    for query in spellings:
        results = search(page, query)
        links.append({link.get_attribute("href") for link in results.locator("a").all()[:3]})
        assert results.locator("mark").count() > 0
    assert links[0] & links[1]


def test_result_reveals_only_its_prediction(site, page):
    link = "book/weighted_averages.html"
    hidden_sections = parse_html(site / link).select(".after-guess")
    figure = hidden_sections[0].figure
    query = " ".join(re.findall(r"[A-Za-z]{4,}", figure.select_one(".chart-words").text))
    search(page, query).locator(f'a[href="{link}#{figure["id"]}"]').click()
    expect(page.locator(":target canvas").first).to_be_in_viewport()
    assert page.locator(".after-guess[hidden]").count() == len(hidden_sections) - 1 > 0


@pytest.mark.parametrize("query", ["<img src=x> zzzz", "(["])
def test_search_reports_no_results(page, query):
    expect(search(page, query)).to_have_count(0)
    expect(page.locator(".search-summary")).to_contain_text("Nothing matches")
