"""An instructor's edition: a few pages, with the configuration edited as documented."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from assignments.authoring.notebook_format import normalise_notebook
from tests import small_book

COURSE_TITLE = "STAT 101: Bandits & <Friends>"
BASE_URL = "https://example.org/stat101"
LINKS = "See [the *proof*](extra.ipynb#a-proof), [](extra.ipynb) and [this](review.md#review)."


def write_book(directory):
    (directory / "book/assignments").mkdir(parents=True)
    task = new_markdown_cell("# A task\n\nRead [this](../extra.ipynb) and [that](../kept.ipynb).")
    nbformat.write(
        normalise_notebook(new_notebook(cells=[task])), directory / "book/assignments/task.ipynb"
    )
    (directory / "book/welcome.md").write_text(f"# Welcome\n\n{LINKS}\n")
    (directory / "book/review.md").write_text("# Review\n\n```review\n```\n")
    for name, text in {"kept": LINKS, "extra": "## A proof\n\nOf zebras."}.items():
        question = (
            f'bl.Question("from-{name}", bl.Number("One?", answer=1, places=0, why="It is."))'
        )
        cells = [
            new_markdown_cell(f"# The {name} chapter\n\n{text}"),
            new_code_cell(question, metadata={"tags": ["question"]}),
        ]
        nbformat.write(
            normalise_notebook(new_notebook(cells=cells)), directory / f"book/{name}.ipynb"
        )


def build_course(directory, *pages, options=()):
    config = small_book.load_config() | {"title": COURSE_TITLE}
    config["html"]["baseurl"], config["execute"]["execute_notebooks"] = BASE_URL, "off"
    chapters = [{"file": f"book/{page}"} for page in (*pages, "assignments/task")]
    return small_book.build_book(
        directory, "book/welcome", *options, config=config, chapters=chapters
    )


@pytest.mark.usefixtures("site")  # whose build fetches the browser's packages
def test_course_build_uses_title_and_omits_chapter(tmp_path):
    write_book(tmp_path)
    site = tmp_path / "_build/html"

    def read_site_text():
        paths = [*site.glob("**/book/**/*.*"), site / "_static/passages.js"]
        return "".join(path.read_text("utf-8") for path in paths)

    process = build_course(tmp_path, "kept", "extra", "review")
    assert process.returncode == 0, process.stderr
    assert f"[the *proof*]({BASE_URL}/book/extra.html#a-proof)" in read_site_text()
    assert f"%pip install {BASE_URL}/_static/bandit_lib-" in read_site_text()
    assert "from-extra" in (site / "book/review.html").read_text("utf-8")

    process = build_course(tmp_path, "kept", "review")
    assert process.returncode == 0, process.stderr
    page = BeautifulSoup((site / "book/kept.html").read_bytes(), "html.parser")
    assert page.select_one(".logo__title").text == COURSE_TITLE and COURSE_TITLE in page.title.text
    assert page.article.p.text == "See the proof, The extra chapter and this."
    assert [link.text for link in page.article.p.select("a")] == ["this"]
    assert "from-kept" in (site / "book/review.html").read_text("utf-8")
    assert "Read this and [that](../kept.ipynb)" in read_site_text()
    for unexpected_text in ("extra.html", "from-extra", "zebras"):
        assert unexpected_text not in read_site_text()

    with open(tmp_path / "book/welcome.md", "a") as welcome:
        welcome.write("\n[No file](missing.ipynb), [no heading](kept.ipynb#nowhere)\n")
    process = build_course(tmp_path, "kept", "review", options=["--keep-going"])
    assert process.returncode != 0
    assert "missing.ipynb" in process.stderr and "nowhere" in process.stderr
    assert build_course(tmp_path, "kept", "review").returncode != 0, (
        "a second build forgot the warnings"
    )
