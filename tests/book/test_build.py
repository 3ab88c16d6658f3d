"""Builds of a one-page book, for what must change or fail."""

import os
import re
import shutil

import nbformat
import pytest
from sphinx.errors import ExtensionError

from live.sphinx import packages
from tests.small_book import build_book, load_config
from tools import ROOT

EXPLORER = """\
import ipywidgets as widgets
import pandas as pd
import bandit_lib as bl

def heights(size):
    line = bl.Line([0, 1], pd.Series([0, size]))
    return bl.Chart(bl.Panel([line], "x", "y"), caption="A line.", alt="It rises.")

bl.Explorer(heights, size=widgets.IntSlider(1))"""


@pytest.fixture
def project(tmp_path, site):
    (tmp_path / "book").mkdir()
    return tmp_path


def copy_sources(project):
    for directory in ("bandit_lib", "book/_ext", "assignments"):
        shutil.copytree(ROOT / directory, project / directory)
    for file in ("requirements.txt", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, project)
    # Not the whole cache: a changed library would evict the real one during other builds.
    (project / ".cache").mkdir()
    for directory in packages.CACHE_DIRECTORY.glob("*-*"):
        if not directory.name.startswith("library"):
            (project / ".cache" / directory.name).symlink_to(directory)


def write_page(project, code):
    cells = [nbformat.v4.new_markdown_cell("# Page"), nbformat.v4.new_code_cell(code)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), project / "book/page.ipynb"
    )


def test_build_names_cell_and_module_of_incompatible_explorer_on_every_run(project):
    write_page(project, EXPLORER)
    for _ in range(2):
        process = build_book(project, "book/page")
        assert process.returncode != 0
        assert re.search(r"page\.ipynb, cell 2.*does not have pandas$", process.stderr)


def test_library_change_invalidates_outputs_and_library_pack(project, monkeypatch):
    copy_sources(project)
    monkeypatch.setenv("PYTHONPATH", str(project), prepend=os.pathsep)
    write_page(
        project,
        "import bandit_lib as bl\n"
        "bl.Chart(bl.Panel([], 'x', 'y'), caption=f'Edition {bl.theory.EDITION}', alt='Empty')",
    )
    libraries = set()
    for edition in (1, 2):
        with open(project / "bandit_lib/theory.py", "a", encoding="utf-8") as theory:
            theory.write(f"EDITION = {edition}\n")
        process = build_book(project, "book/page", config=load_config(project))
        assert process.returncode == 0, process.stderr
        page = (project / "_build/html/book/page.html").read_text("utf-8")
        assert f"Edition {edition}" in page
        libraries |= set(re.findall(r'data-library="(.*?)"', page))
    assert len(libraries) == 2


def test_install_node_modules_reports_missing_npm(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(packages, "CACHE_DIRECTORY", tmp_path / "cache")
    with pytest.raises(ExtensionError, match=r"npm is missing.*Node\.js"):
        packages.install_node_modules()
    assert list(packages.CACHE_DIRECTORY.iterdir()) == []
