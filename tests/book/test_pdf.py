"""The LaTeX that `make pdf` typesets, from a small book with the real settings. Needs no TeX."""

import re
import shutil
import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from assignments.authoring.notebook_format import METADATA
from tests.small_book import build_book, load_config
from tools import ROOT

PARTS = [
    {"caption": "Methods", "numbered": 1, "chapters": [{"file": "chapter"}]},
    {"caption": "Practice", "chapters": [{"file": "review"}]},
    {"caption": "Reference", "chapters": [{"file": "bibliography"}]},
]
WELCOME = """\
# A book

Read [the chapter](chapter.ipynb), [its part](chapter.ipynb#a-part), [a source](bibliography.md),
[the review](review.md) and [a chapter that is left out](extra.md).
"""
PROSE = """\
# A chapter

## A part

:::{prf:theorem} The sum
:label: the-sum
One and one make two.
:::

:::{prf:proof}
Count them.
:::

:::{admonition} A tempting mistake
:class: warning
They make eleven.
:::

:::{exercise} Add
:label: add
Add them.
:::

:::{admonition} Hint
:class: dropdown hint
Use your fingers.
:::

:::{solution} add
:label: add-solution
:class: dropdown
The answer is two.
:::
"""
EXPLORER = """\
import ipywidgets as widgets
import bandit_lib as bl

def line(height, seed):
    panel = bl.Panel([bl.Line([0, 1], [0, height])], "Pulls", "Value")
    return bl.Chart(panel, summary="It rises.", caption="One line.", alt="A rising line.")

bl.Explorer(line, height=widgets.IntSlider(1, description="Height"))"""
QUESTION = """\
import bandit_lib as bl

bl.Question("{0}", bl.Number("A {0}?", answer=7, places=0, why="The working."), {1}=True)"""
TABLE = """\
from IPython.display import HTML

HTML("<table><tr><th>Claim</th><th>Found</th></tr>"
     "<tr><td>Half</td><td><b>Agrees.</b><br>50% &amp; more</td></tr></table>")"""


@pytest.fixture(scope="module")
def latex_directory(tmp_path_factory):
    book_directory = tmp_path_factory.mktemp("paper")
    (book_directory / "welcome.md").write_text(WELCOME)
    (book_directory / "bibliography.md").write_text("# Bibliography\n")
    (book_directory / "review.md").write_text("# Review\n\n```review\n```\n")
    (book_directory / "extra.md").write_text("# Extra\n")
    cells = [
        new_markdown_cell(PROSE),
        new_code_cell("workedanswer = 1 + 1", metadata={"tags": ["solution"]}),
        new_code_cell(QUESTION.format("guess", "predict"), metadata={"tags": ["question"]}),
        new_code_cell(QUESTION.format("check", "exercise"), metadata={"tags": ["question"]}),
        new_markdown_cell(":::{admonition} Try this\nLook.\n:::"),
        new_code_cell(EXPLORER, metadata={"tags": ["hide-input"]}),
        new_code_cell(TABLE, metadata={"tags": ["hide-input"]}),
    ]
    nbformat.write(new_notebook(cells=cells, metadata=METADATA), book_directory / "chapter.ipynb")
    config = load_config() | {"title": "STAT_101 & more"}
    process = build_book(book_directory, "welcome", "--builder=latex", config=config, parts=PARTS)
    assert process.returncode == 0, process.stdout + process.stderr
    return book_directory / "_build" / "latex"


@pytest.fixture(scope="module")
def tex(latex_directory):
    return (latex_directory / "book.tex").read_text(encoding="utf-8")


def test_explorer_renders_as_image_without_code_or_widget_text(latex_directory, tex):
    (image_name,) = re.findall(r"\\sphinxincludegraphics.*?\{\{(\w+)\}\.png\}", tex)
    assert (latex_directory / f"{image_name}.png").read_bytes().startswith(b"\x89PNG")
    assert re.search(r"\\caption\{\s*\\paperexplorer\s+\S*One line\..*It rises\.", tex)
    assert r"\def\thefigure{1.1}" in tex
    assert not re.search("Panel|Slider|VBox|Height|<", tex.partition(r"\begin{document}")[2])


def test_title_is_escaped(tex):
    assert r"\title{STAT\_101 \& more}" in tex


def test_html_table_becomes_longtable(tex):
    table = re.search(r"\\begin\{longtable\}.*\\end\{longtable\}", tex, re.DOTALL)[0]
    assert r"\sphinxstylestrong{Agrees.}" in table
    assert r"50\% \& more" in table
    assert "IPython" not in tex


def test_theorems_and_exercises_are_printed(tex):
    assert re.search(r"\{paperstatement\}\{Theorem 1\.1\}\{chapter:the-sum\}\{[^}]*The sum", tex)
    assert re.search(r"\{Proof\.\} Count them\.\s*\\paperqed", tex)
    assert r"\begin{paperaside}{warning}" in tex
    assert re.search(r"\{paperexercise\}\{Exercise 1\.1\}\{exercise:add\}\{ \(Add\)", tex)


def test_hints_and_solutions_move_to_chapter_end_with_cross_references(tex):
    expected_order = [
        r"\paperpartreference{Hint}{exercise:add:hint-0}",
        r"\paperpartreference{Solution}{chapter:add-solution}",
        "Add them.",
        "longtable",  # the chapter's last output
        r"\paperendtitle{Hints for the exercises}",
        r"\paperexercisepart{Exercise 1.1}{exercise:add:hint-0}{exercise:add}",
        "Use your fingers.",
        r"\paperendtitle{Solutions to the exercises}",
        r"\paperexercisepart{Exercise 1.1}{chapter:add-solution}{exercise:add}",
        "The answer is two.",
        "workedanswer",
        "{Bibliography}",
    ]
    assert sorted(expected_order, key=tex.index) == expected_order


def test_question_answer_moves_to_chapter_end(tex):
    (question,) = re.findall(r"begin\{paperquestion\}(.*?)end\{paperquestion\}", tex, re.DOTALL)
    assert question.startswith("{Predict 1}{chapter:answers}") and "A guess?" in question
    assert tex.index("longtable") < tex.index("{chapter:answers}", tex.index("Look."))
    assert tex.index("paperanswers") < tex.index("The working.") < tex.index("{Bibliography}")


def test_root_page_becomes_preface_and_part_numbering_follows_toc(tex):
    assert re.findall(r"\\(?:chapter|paperpart)\{.*\}", tex) == [
        r"\chapter{Welcome}",
        r"\paperpart{1}{Methods}",
        r"\chapter{A chapter}",
        r"\paperpart{-1}{Reference}",
        r"\chapter{Bibliography}",
    ]


def test_page_numbers_follow_chapter_links_but_not_citations(tex):
    assert re.findall(r"\\paperpage\{(.*?)\}", tex) == ["chapter::doc", "chapter:a-part"]
    assert r"\label{\detokenize{chapter:a-part}}" in tex
    assert "the review" in tex and "review::doc" not in tex
    assert r"\label{\detokenize{chapter::doc}}" in tex


def test_style_defines_used_macros_and_fonts_are_copied(latex_directory, tex):
    style = (latex_directory / "paper.sty").read_text(encoding="utf-8")
    defined = set(re.findall(r"\\new(?:command|environment)\{\\?(paper\w+)\}", style))
    assert set(re.findall(r"\\(?:begin\{)?(paper[a-z]+)", tex)) <= defined
    assert (latex_directory / "DejaVuSansMono-Bold.ttf").exists()


def test_make_pdf_reports_missing_tex_before_building(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    process = subprocess.run(
        [shutil.which("make"), "pdf"],
        cwd=tmp_path,
        env={"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert process.returncode != 0
    assert "apt-get install texlive-xetex latexmk" in process.stderr
    assert process.stdout == ""
