"""Helpers for the editors of listings, exercises and assignments."""

from tests.page.support import wait_until_idle
from tools.browsing import EXPAND_ALL_SCRIPT

EDITOR_TEXT_SCRIPT = (
    "box => [...box.querySelectorAll('.cm-line')].map(line => line.textContent).join('\\n')"
)


def find_listing(page, text):
    """Return the first listing whose original source contains ``text``."""
    matches = page.locator(".runnable", has=page.locator("> div > .highlight", has_text=text))
    return page.locator(f"#{matches.first.get_attribute('id')}")


def find_exercise(page):
    """Return the exercise `update` of the chapter `estimation`."""
    return page.locator(".code-exercise", has=page.get_by_label("Your code for update."))


def set_editor_text(cell, text, *, typed=False):
    """Replace a cell's text, all at once or key by key."""
    cell.get_by_role("textbox").click()
    keyboard = cell.page.keyboard
    keyboard.press("ControlOrMeta+a")
    if not typed:
        keyboard.insert_text(text)
        return
    for index, line in enumerate(text.split("\n")):
        if index:
            keyboard.press("Enter")
            keyboard.press("Shift+Home")  # select the automatic indentation
        keyboard.type(line)


def get_editor_text(cell):
    cell.scroll_into_view_if_needed()
    return cell.evaluate(EDITOR_TEXT_SCRIPT)


def click_button(cell, name):
    cell.get_by_role("button", name=name, exact=True).click()


def run_cell(cell, text=None, *, button="Run"):
    """Set the text of ``cell`` if given, click ``button``, and return its `data-result`."""
    if text is not None:
        set_editor_text(cell, text)
    click_button(cell, button)
    wait_until_idle(cell)
    return cell.get_attribute("data-result")


def check_exercise(exercise, text=None):
    return run_cell(exercise, text, button="Check")


def get_output(cell):
    return cell.locator(".run-output")


def run_and_read_output(cell, text):
    """Run ``text`` in ``cell``, assert that it succeeds, and return its output."""
    assert run_cell(cell, text) == "ok", get_output(cell).inner_text()
    return get_output(cell).inner_text().strip()


def expand_all(page):
    page.evaluate(EXPAND_ALL_SCRIPT)
