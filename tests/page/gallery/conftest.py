"""Fixtures that build `chapter.py` into a one-page book, and open it once for each module."""

from pathlib import Path

import jupytext
import pytest

from tests.page.gallery.support import DEFAULT_SUMMARY, GALLERY_PATH, find_button, wait_for_summary
from tests.page.support import DESKTOP_VIEWPORT
from tests.small_book import build_book
from tools import browsing


@pytest.fixture(scope="session")
def gallery_url(site, tmp_path_factory):
    project_directory = tmp_path_factory.mktemp("gallery")
    (project_directory / "book").mkdir()
    notebook = jupytext.read(Path(__file__).with_name("chapter.py"), fmt="py:percent")
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "", "language": "python"}
    for cell in notebook.cells:
        cell.metadata.tags = ["hide-input"] if cell.cell_type == "code" else []
    jupytext.write(notebook, project_directory / "book/gallery.ipynb")
    process = build_book(project_directory, "book/gallery")
    assert process.returncode == 0, process.stderr
    with browsing.serve_site(project_directory / "_build/html") as base_url:
        yield base_url


@pytest.fixture(scope="module")
def page(module_page, gallery_url):
    permissions = ["clipboard-read", "clipboard-write"]
    page = module_page(
        gallery_url, viewport=DESKTOP_VIEWPORT, has_touch=True, permissions=permissions
    )
    # A language that Intl rejects, as some Linux desktops report.
    page.add_init_script(
        "Object.defineProperty(Navigator.prototype, 'language', {get: () => 'en-US@posix'})"
    )
    page.goto(GALLERY_PATH)
    page.locator("#explorer-everything canvas").wait_for()
    return page


@pytest.fixture
def explorer(page):
    page.set_viewport_size(DESKTOP_VIEWPORT)
    explorer = page.locator("#explorer-everything")
    find_button(explorer, "Reset").click()
    wait_for_summary(explorer, DEFAULT_SUMMARY)
    return explorer
