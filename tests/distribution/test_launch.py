"""The site's Binder links, install commands and wheel."""

import re
import sys
import zipfile

import nbformat
from bs4 import BeautifulSoup

from assignments.authoring.notebook_format import SETUP_SOURCE, normalise_notebook
from tests import small_book
from tests.distribution.support import FORK_URL, run_command
from tools import ROOT

WHEEL_PATTERN = re.compile(r"bandit_lib-[\w.]+-py3-none-any\.whl")


def get_import_error(setup_source, directory):
    """Return the ImportError message of ``setup_source`` in a Python without the library."""
    wrapper_source = (
        "try:\n exec(__import__('sys').argv[1])\nexcept ImportError as error:\n print(error)"
    )
    return run_command(
        sys.executable, "-I", "-S", "-c", wrapper_source, setup_source, cwd=directory
    )


def test_setup_cell_prints_install_command_only_if_library_is_missing(tmp_path):
    assert "\n%pip install ..\n" in get_import_error(SETUP_SOURCE, tmp_path)
    assert run_command(sys.executable, "-c", SETUP_SOURCE, cwd=tmp_path) == ""


def write_small_book(directory):
    """Write a book whose one chapter appends a line to a file each time that it is executed."""
    (directory / "book").mkdir()
    (directory / "book" / "install.md").write_text("# Install\n\n```install-command\n```\n")
    logging_cell = nbformat.v4.new_code_cell("print('ran', file=open('marks', 'a'), flush=True)")
    chapter = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_markdown_cell("# Chapter"), logging_cell]
    )
    nbformat.write(normalise_notebook(chapter), directory / "book" / "chapter.ipynb")


def build_and_read_site(directory):
    """Build, and return the external links, the install commands and the setup cell's error."""
    config = small_book.load_config() | {"repository": {"url": "", "branch": ""}}
    config["sphinx"]["local_extensions"] = {"website.downloads": str(ROOT / "book" / "_ext")}
    chapters = [{"file": "book/chapter"}]
    process = small_book.build_book(directory, "book/install", config=config, chapters=chapters)
    assert process.returncode == 0, process.stderr
    site = directory / "_build" / "html"
    chapter, install = (
        BeautifulSoup((site / "book" / name).read_text(), "html.parser")
        for name in ("chapter.html", "install.html")
    )
    download = nbformat.read(site / "_sources" / "book" / "chapter.ipynb", as_version=4)
    return (
        {link["href"] for link in chapter.select("a[href^=http]")},
        [block.text.strip() for block in install.select(".install-command pre")],
        get_import_error(download.cells[1].source, directory),
    )


def test_remote_change_updates_links_without_rerunning_chapter(git, tmp_path):
    write_small_book(tmp_path)
    git("remote", "add", "origin", "https://name:hunter2@github.com/owner/fork.git")
    links, (git_command, wheel_command), message = build_and_read_site(tmp_path)
    assert links == {
        FORK_URL,
        "https://mybinder.org/v2/gh/owner/fork/term%2Fone?urlpath=lab/tree/book/chapter.ipynb",
    }
    assert git_command == f"pip install git+{FORK_URL}@term/one"
    assert f"\n%{git_command}\n" in message
    built_files = [path for path in (tmp_path / "_build").rglob("*") if path.is_file()]
    assert not any(b"hunter2" in path.read_bytes() for path in built_files)

    git("remote", "remove", "origin")
    links, commands, message = build_and_read_site(tmp_path)
    assert links == set()
    assert commands == [wheel_command]
    assert f"\n%{wheel_command}\n" in message
    assert (tmp_path / "book" / "marks").read_text() == "ran\n"


def test_library_page_links_complete_wheel(site):
    page = BeautifulSoup((site / "book" / "library.html").read_text(), "html.parser")
    link = page.select_one(".install-command a")
    assert link, "book/library.md needs install-command: the set-up cells send readers there"
    assert WHEEL_PATTERN.search(page.select(".install-command pre")[-1].text)[0] in link["href"]
    with zipfile.ZipFile(site / "book" / link["href"]) as wheel:
        wheel_files = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = (path for path in (ROOT / "bandit_lib").rglob("*.*") if path.suffix != ".pyc")
    assert wheel_files == {path.relative_to(ROOT).as_posix() for path in files} - {
        "bandit_lib/.DS_Store"
    }
    assert "bandit_lib/py.typed" in wheel_files
