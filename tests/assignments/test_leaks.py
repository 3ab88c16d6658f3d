"""No solution, model answer or hidden check is anywhere in the built site."""

import html
import io
import json
import re
import zipfile
from functools import cache

import pytest
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from assignments import MASTERS_DIRECTORY
from assignments.authoring.copies import (
    render_page_notebook,
    render_solution_notebook,
    render_student_notebook,
)
from tests.assignments.support import ASSIGNMENT_NAMES, load_public_master, write_files

# By number of lines, the shortest normalised passage that does not occur by coincidence.
MIN_PASSAGE_LENGTHS = {1: 32, 3: 56}


def normalise_text(text):
    """Reduce text to what survives highlighting, line breaks, JSON and Markdown."""
    return re.sub(r"[^a-z0-9]+", "", re.sub(r"\\(u[0-9a-f]{4}|n)", "", text).lower())


@cache
def collect_secrets():
    """Return the passages that no student notebook has, and the names of the hidden checks."""
    matches = set()
    for assignment in map(load_public_master, ASSIGNMENT_NAMES):
        hidden = [check for q in assignment.coding_questions for check in q.checks if check.hidden]
        solved = [cell.source for cell in assignment.solved_cells]
        sources = [*solved, *(check.source for check in hidden), assignment.helpers.hidden]
        for lines in (text.splitlines() for text in sources):
            for line_count, min_length in MIN_PASSAGE_LENGTHS.items():
                passages = (
                    normalise_text(" ".join(lines[i : i + line_count])) for i in range(len(lines))
                )
                matches |= {passage for passage in passages if len(passage) >= min_length}
    public_text = normalise_text(
        " ".join(render_page_notebook(load_public_master(name)) for name in ASSIGNMENT_NAMES)
    )
    private_passages = {passage for passage in matches if passage not in public_text}
    # The search index holds single words, which it stems.
    questions = [q for name in ASSIGNMENT_NAMES for q in load_public_master(name).coding_questions]
    checks = [check for question in questions for check in question.checks]
    return private_passages | {
        normalise_text(check.function_name)[:-3] for check in checks if check.hidden
    }


def extract_texts(name, content):
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from extract_texts(f"{name}/{member}", archive.read(member))
    elif b"\0" not in content[:1000]:
        text = content.decode(errors="ignore")
        if name.endswith(".html"):
            # Without tags for highlighted code, and with them for what attributes hold.
            text = html.unescape(re.sub(r"<[^>]*>", "", text) + text)
        yield name, text


def find_leaks(site):
    """Return a (filename, secret) pair for each secret in a file of ``site``."""
    matches = set()
    for path in filter(lambda path: path.is_file(), site.rglob("*")):
        for name, text in extract_texts(path.relative_to(site).as_posix(), path.read_bytes()):
            normalised = normalise_text(text)
            matches |= {(name, secret) for secret in collect_secrets() if secret in normalised}
    return matches


def test_built_site_has_no_secrets(site):
    for name in ASSIGNMENT_NAMES:
        page = site / "_sources" / "book" / "assignments" / f"{name}.ipynb"
        assert page.exists()
    assert (site / "searchindex.js").exists()
    assert find_leaks(site) == set()


@pytest.mark.parametrize("name", ASSIGNMENT_NAMES)
def test_find_leaks_detects_injected_secrets(name, tmp_path):
    assignment = load_public_master(name)
    hidden = next(check for check in assignment.coding_questions[0].checks if check.hidden)
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(MASTERS_DIRECTORY / f"{name}.ipynb", "master.ipynb")
    leaking_files = {
        "_sources/solved.ipynb": render_solution_notebook(assignment),
        "searchindex.js": json.dumps({"terms": {hidden.function_name[:-1]: 0}}),
        "rubric.html": html.escape(assignment.written_questions[0].rubric),
    }
    starters = {cell.source for cell in assignment.student_cells}
    for number, cell in enumerate(assignment.solved_cells):
        if cell.source not in starters:
            leaking_files[f"{number}.html"] = highlight(cell.source, PythonLexer(), HtmlFormatter())
    write_files(
        tmp_path,
        leaking_files
        | {"a.whl": wheel.getvalue(), "ok.ipynb": render_student_notebook(assignment)},
    )
    assert {file for file, _ in find_leaks(tmp_path)} == {*leaking_files, "a.whl/master.ipynb"}
