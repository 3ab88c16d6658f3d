"""Assertions on a page's layout, accessibility and questions, for `test_every_page.py`."""

from itertools import pairwise

from playwright.sync_api import expect

import bandit_lib as bl
from tests.page.support import (
    ANSWER_ALL_SCRIPT,
    DESKTOP_VIEWPORT,
    PHONE_VIEWPORT,
    find_accessibility_violations,
)
from tests.questions.support import get_questions

NARROW_PHONE_VIEWPORT = {"width": 360, "height": 640}
QUESTION_OFFSETS_SCRIPT = """() => {
    const place = (e, side) => e.getBoundingClientRect()[side] + scrollY;
    const end = place(document.querySelector("#exercises, footer"), "top");
    const checks = [...document.querySelectorAll(".question, .code-exercise")];
    const edges = checks.flatMap(e => [place(e, "top"), place(e, "bottom")]);
    return [0, ...edges.filter(y => y < end), end];
}"""
TYPESET_SCRIPT = "async () => { await typesetMath(document); await document.fonts.ready }"
SET_THEME_SCRIPT = "theme => { document.documentElement.dataset.theme = theme }"
# The theme sets `tabIndex` after a debounce delay.
IS_SCROLLABLE_CODE_FOCUSABLE_SCRIPT = """() => [...document.querySelectorAll("article pre")]
    .filter(e => e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight)
    .every(e => e.tabIndex === 0)"""
FIND_LAYOUT_ERRORS_SCRIPT = r"""async () => {
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
    for (const fading of document.getAnimations()) fading.cancel();
    const faults = [], root = document.documentElement, article = document.querySelector("article");
    const all = css => [...article.querySelectorAll(css)].filter(e => e.checkVisibility());
    const note = (kind, e) => faults.push(`${kind}: ${e.textContent.trim().slice(0, 70)}`);
    if (root.scrollWidth > root.clientWidth) faults.push("the page scrolls sideways");
    for (const e of all("figure, canvas, .cm-editor, .control, .chart-legend, span.math mjx-math"))
        if (e.getBoundingClientRect().right > root.clientWidth) note("off the screen", e);
    for (const e of all("div.math, div.math > *, .pst-scrollable-table-container, .text_html"))
        if (e.scrollWidth > e.clientWidth + 1) note("too wide", e);
    // A box that clips or scrolls can cut an inline formula off well within the screen.
    for (const e of all("span.math mjx-math")) {
        const {left, right} = e.getBoundingClientRect();
        for (let box = e.parentElement; box !== article; box = box.parentElement) {
            if (getComputedStyle(box).overflowX === "visible") continue;
            const edges = box.getBoundingClientRect();
            if (left < edges.left - 1 || right > edges.right + 1) note("cut off", e.parentNode);
        }
    }
    for (const e of all(".chart-panel"))
        if (!e.querySelector("canvas")) note("not drawn", e.parentNode);
    for (const e of all(".math")) if (!e.querySelector("mjx-container")) note("not typeset", e);
    for (const e of all("mjx-merror, mjx-mtext[style*=red]")) note("broken mathematics", e);
    for (const e of all("p, li, td, figcaption")) {
        const prose = [...e.childNodes].filter(n => n.nodeType === 3).map(n => n.data).join("");
        if (/\$|\\[a-z]+|:::/.test(prose)) note("raw markup", e);
    }
    return faults;
}"""


def assert_question_spacing(page):
    offsets = page.evaluate(QUESTION_OFFSETS_SCRIPT)
    gaps_in_screens = [
        (below - above) / DESKTOP_VIEWPORT["height"] for above, below in pairwise(offsets)
    ]
    assert max(gaps_in_screens) <= 3, [round(gap, 1) for gap in gaps_in_screens]


def assert_responsive_and_accessible(page):
    """Test desktop/light and phone/dark: layout depends on the width, and contrast on the theme."""
    expect(page.locator(".runnable:not(.has-editor)")).to_have_count(0)
    page.evaluate(TYPESET_SCRIPT)
    _assert_view_is_valid(page)
    page.set_viewport_size(NARROW_PHONE_VIEWPORT)
    page.evaluate(SET_THEME_SCRIPT, "dark")
    _assert_view_is_valid(page)
    page.set_viewport_size(PHONE_VIEWPORT)  # the screen that each explorer must fit


def _assert_view_is_valid(page):
    assert page.evaluate(FIND_LAYOUT_ERRORS_SCRIPT) == []
    page.wait_for_function(IS_SCROLLABLE_CODE_FOCUSABLE_SCRIPT)
    assert find_accessibility_violations(page) == []


def assert_verdicts_match_python(page, name):
    """Submit each correct and incorrect answer in chapter ``name``, and expect Python's verdict."""
    attempts, verdicts = [], []
    for question in get_questions(name.removeprefix("book/")).values():
        version = question.version(0)
        if isinstance(version, bl.Number):
            responses = [
                version.format_value(value) for value in (version.answer, *version.wrong.values())
            ]
            verdicts += [version.grade_answer(response)[0] for response in responses]
        else:
            responses = [[index] for index in range(len(version.options))]
            responses.append([version.options.index(option) for option in version.right])
            verdicts += [
                version.grade_answer([version.options[i] for i in response])[0]
                for response in responses
            ]
        attempts += [(question.name, response) for response in responses]
    assert page.evaluate(ANSWER_ALL_SCRIPT, attempts) == [
        "passed" if is_correct else "failed" for is_correct in verdicts
    ]
