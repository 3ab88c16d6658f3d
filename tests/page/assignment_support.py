"""Helpers for tests of an assignment's page."""

import json

from playwright.sync_api import expect

from tests.page.cells import click_button, get_editor_text


def visit_assignment(page, name="estimation"):
    page.goto(f"book/assignments/{name}.html")
    expect(page.get_by_role("button", name="Run all")).to_be_visible()
    return page


def download_notebook(page, output_directory):
    with page.expect_download() as download:
        click_button(page, "Download notebook")
    download.value.save_as(path := output_directory / download.value.suggested_filename)
    return path


def open_file(page, name, content):
    """Choose a file with Open notebook. ``content`` is its bytes, or a notebook."""
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    with page.expect_file_chooser() as chooser:
        click_button(page, "Open notebook")
    chooser.value.set_files({"name": name, "mimeType": "application/json", "buffer": content})
    status = page.locator(".run-status, .assignment > [role=alert]").filter(has_text=name)
    expect(status).to_have_count(1)


def find_code_cell(page, name="absorb_batch"):
    return page.locator(".runnable", has=page.get_by_label(f"Code cell: {name}."))


def get_written_answers(page):
    return [get_editor_text(editor) for editor in page.locator(".written-answer").all()]
