"""The notebooks behind the download button. `rehearse_install.py` runs one in a bare JupyterLab."""

import re
import sys
from urllib.parse import unquote

import nbformat
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from tests.distribution.support import run_command
from tests.page.support import BUILT_PAGES_GROUP, PAGES, parse_html
from tools import ROOT
from website.plain_markdown import PlainMarkdownConverter

NOTEBOOKS = [page for page in PAGES if (ROOT / f"{page}.ipynb").exists()]
MARKDOWN = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, double_inline=True)
CONVERTER = PlainMarkdownConverter(
    {"equation-sum": "1.2", "the-sum": "Theorem 1.1", "add": "Exercise 1.3"},
    lambda text, target: f"<{text}|{target}>",
)


@pytest.mark.parametrize(
    ("myst", "expected"),
    [
        ("$$\n1 + 1\n$$ (sum)", "$$\n1 + 1 \\tag{1.2}\n$$"),
        ("By {eq}`sum` and {prf:ref}`the-sum`", "By (1.2) and Theorem 1.1"),
        ("[in $[0, 1]$\nonly](a.ipynb#b)", "<in $[0, 1]$\nonly|a.ipynb#b>"),
        ("$E[X](y)$, `f[0](x)`, [out](https://example.org)", None),
        ("$a +\nb$", "$a + b$"),
        (":::{exercise} Add\n:label: add\nDo it.\n:::", "**Exercise 1.3 (Add)**\n\nDo it."),
        (
            "::::{solution} add\n:class: dropdown\n:::{prf:proof}\nCount.\n:::\n::::",
            "<details>\n<summary>Solution to Exercise 1.3</summary>\n\n"
            "*Proof.* Count. ∎\n\n</details>",
        ),
    ],
)
def test_converter_rewrites_myst_as_plain_markdown(myst, expected):
    assert CONVERTER(myst) == (expected or myst)


@pytest.mark.parametrize("myst", [":::{margin}\nText\n:::", "{term}`arm`", "{eq}`elsewhere`"])
def test_converter_rejects_unsupported_markup(myst):
    with pytest.raises(ValueError, match=r"margin|term|elsewhere"):
        CONVERTER(myst)


@BUILT_PAGES_GROUP
@pytest.mark.parametrize("page", NOTEBOOKS)
def test_download_is_plain_markdown_with_collapsed_solutions(site, page):
    source_notebook = nbformat.read(ROOT / f"{page}.ipynb", as_version=4)
    download = nbformat.read(site / "_sources" / f"{page}.ipynb", as_version=4)
    nbformat.validate(download)
    assert "reload this page" in download.cells[1 if "assignments" in page else 0].source
    assert not re.search(
        "OWNER|BRANCH", nbformat.writes(download) + nbformat.writes(source_notebook)
    )

    markdown_sources = [cell.source for cell in download.cells if cell.cell_type == "markdown"]
    document = BeautifulSoup("".join(map(MARKDOWN.render, markdown_sources)), "html.parser")
    for formula in document.select(".math"):
        formula.clear()
    assert not re.findall(r":::|:label:|:class:|\{eq\}|\{prf|\$|\*\*[A-Z]", document.get_text())

    assert not any(re.search(r"</details>\s*\S", text) for text in markdown_sources), (
        "a fold ends its cell"
    )
    collapsed_texts = [details.get_text() for details in document.select("details:not([open])")]
    assert len(collapsed_texts) == sum(
        cell.source.count(":class: dropdown") for cell in source_notebook.cells
    )
    for cell in source_notebook.cells:
        if "solution" in cell.metadata.get("tags", []):
            assert any(cell.source in details for details in collapsed_texts)
            assert cell.id not in [downloaded_cell.id for downloaded_cell in download.cells]

    headings = re.findall(r"^#+ (.+)", "\n".join(markdown_sources), re.MULTILINE)
    for link in document.select("a:not([href^=http])"):
        assert unquote(link["href"]) in [f"#{title.replace(' ', '-')}" for title in headings]

    # A class can use both, since exercises and theorems have the site's numbers.
    site_text = parse_html(site / f"{page}.html").get_text()
    for heading in re.findall(r"\*\*(\w+ [\d.]+ \([^$]*?\))\*\*", "\n".join(markdown_sources)):
        assert heading.replace("'", "’") in " ".join(site_text.split())


def test_download_has_no_undefined_names(site):
    downloads = [site / "_sources" / f"{page}.ipynb" for page in NOTEBOOKS]
    ruff_arguments = ["check", "--isolated", "--no-cache", "--select=F821"]
    assert "passed" in run_command(
        sys.executable, "-m", "ruff", *ruff_arguments, *downloads, cwd=site
    )


def test_markdown_pages_use_only_jupyterlab_directives():
    for page in ROOT.glob("book/**/*.md"):
        used = re.findall(r"^[:`]{3,}\{(.*?)\}", page.read_text("utf-8"), re.MULTILINE)
        assert set(used) <= {"admonition", "div", "glossary"}, page.name
