"""Parsing a master: a secret is redacted or rejected, and a format error names its cell."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from assignments import UsageError
from assignments.authoring import master
from assignments.authoring.copies import render_student_notebook

SECRET = "987654"
PUBLIC_CHECK = 'def check_two(double):\n    """Two doubled"""\n    assert double(2) == 4'
SECRET_CHECK = f'def check_large(double):\n    """Large"""\n    assert double({SECRET}) > 0'
CELLS = {
    "title": new_markdown_cell("# Tiny homework"),
    "begin": new_raw_cell("# BEGIN QUESTION\nname: twice\npoints: [1, 2]"),
    "heading": new_markdown_cell("## 1. Double it"),
    "begin solution": new_raw_cell("# BEGIN SOLUTION"),
    "solution": new_code_cell(f"def double(x):\n    return 2 * x + 0 * {SECRET}  # SOLUTION"),
    "end solution": new_raw_cell("# END SOLUTION"),
    "begin tests": new_raw_cell("# BEGIN TESTS"),
    "public": new_code_cell(PUBLIC_CHECK),
    "hidden": new_code_cell(f"# HIDDEN\n{SECRET_CHECK}\n\n\ncheck_large(double)"),
    "end tests": new_raw_cell("# END TESTS"),
    "end": new_raw_cell("# END QUESTION"),
    "begin written": new_raw_cell("# BEGIN QUESTION\nname: why\nmanual: true\npoints: 5"),
    "written": new_markdown_cell("## 2. Explain"),
    "begin model": new_raw_cell("# BEGIN SOLUTION"),
    "model": new_markdown_cell(f"Because of {SECRET}."),
    "end model": new_raw_cell("# END SOLUTION"),
    "end written": new_raw_cell("# END QUESTION"),
    "last": new_markdown_cell("## Handing in"),
}
MARKERS = [name for name, cell in CELLS.items() if cell.cell_type == "raw"]


@pytest.fixture
def load_master(tmp_path):
    """A function that parses the master, with the cells named in ``changes`` replaced."""

    def load_with_changes(changes):
        cells = [new for name, cell in CELLS.items() for new in changes.get(name, [cell])]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "tiny.ipynb")
        return master.load_assignment("tiny", tmp_path)

    return load_with_changes


def new_tagged_cell(source, *tags):
    return new_code_cell(source, metadata={"tags": list(tags)})


@pytest.mark.parametrize(
    "cell",
    [
        *(
            new_code_cell(f"{prefix}\n{SECRET_CHECK}")
            for prefix in [
                "\n# HIDDEN",
                "# A large number\n# HIDDEN",
                "# HIDDEN\n\n# A large number",
                "  #hidden",
                "## Hidden Test ##",
                "# Keep this one hidden",
                "# HIDEN",
                "# SECRET",
                "\r\n# HIDDEN\r",
                '"""HIDDEN"""',
                '\n""" # BEGIN TEST CONFIG\nhidden: true\n""" # END TEST CONFIG',
                '# HIDDEN\n""" # BEGIN TEST CONFIG\nhidden: false\n""" # END TEST CONFIG',
            ]
        ),
        new_code_cell(SECRET_CHECK.replace("):", "):  # hidden")),
        new_code_cell(SECRET_CHECK.replace("    assert", "    # hidden\n    assert")),
        new_code_cell(SECRET_CHECK.replace("check_", "hidden_")),
        new_tagged_cell(SECRET_CHECK, "hidden"),
    ],
)
def test_hidden_marker_variants_hide_check(load_master, cell):
    assignment = load_master({"hidden": [cell]})
    assert [check.hidden for check in assignment.questions[0].checks] == [False, True]
    assert SECRET not in render_student_notebook(assignment)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"model": [new_raw_cell(SECRET)]},
        {"written": [new_markdown_cell(f"## 2. Explain\n\n<!-- {SECRET} -->")]},
        {"last": [new_code_cell(f"\n# IGNORE\nassert {SECRET}")]},
        {"last": [new_code_cell(f"# The numbers above\n# IGNORE\nassert {SECRET}")]},
        {"last": [new_code_cell(f"x = 1\nassert {SECRET}  # IGNORE")]},
        {"last": [new_code_cell(f"x = 1\n# BEGIN IGNORE\nassert {SECRET}\n# END IGNORE")]},
        {"last": [new_tagged_cell(f"x = 1\ny = {SECRET}  # IGNORE", "public-helpers")]},
        {"last": [new_tagged_cell(f"x = {SECRET}", "hidden-helpers")]},
        {"last": [new_code_cell("x", outputs=[nbformat.v4.new_output("stream", text=SECRET)])]},
        {name: [new_raw_cell(f"\n {CELLS[name].source.lower()}")] for name in MARKERS},
        {name: [new_markdown_cell(f"```otter\n{CELLS[name].source}\n```")] for name in MARKERS},
    ],
)
def test_student_notebook_omits_secrets(load_master, changes):
    notebook_json = render_student_notebook(load_master(changes))
    assert (
        SECRET not in notebook_json
        and "check_two" in notebook_json
        and master.ANSWER_PLACEHOLDER in notebook_json
    )


def replace_solution(body):
    return {"solution": [new_code_cell(f"def double(x):\n    y = x  # SOLUTION\n    {body}")]}


@pytest.mark.parametrize(
    "changes",
    [
        *({name: []} for name in MARKERS),
        *(
            {name: [new_cell(CELLS[name].source)]}
            for name in MARKERS
            for new_cell in (new_markdown_cell, new_code_cell)
        ),
        {name: [new_markdown_cell(CELLS[name].source)] for name in MARKERS[-4:]},
        {name: [new_markdown_cell(CELLS[name].source[2:])] for name in MARKERS[-4:]},
        {
            name: [new_raw_cell(CELLS[name].source.replace("SOLUTION", "SOLUTON"))]
            for name in MARKERS
        },
        {
            name: [new_raw_cell(f"# A note\n{CELLS[name].source}")]
            for name in ("begin model", "end model")
        },
        {
            "begin model": [],
            "end model": [],
            "model": [new_markdown_cell("**Model answer.** Because.")],
        },
        {"last": [new_markdown_cell(f"<!-- BEGIN SOLUTION -->\n{SECRET}\n<!-- END SOLUTION -->")]},
        {"last": [new_markdown_cell(f"It is {SECRET} # SOLUTION")]},
        {"last": [new_code_cell(f"# HIDDEN\n{SECRET_CHECK}")]},
        {"hidden": [new_code_cell("# HIDDEN"), new_code_cell(SECRET_CHECK)]},
        {
            "hidden": [new_code_cell(SECRET_CHECK)],
            "public": [new_code_cell(f"{PUBLIC_CHECK}\n\n# HIDDEN")],
        },
        {"public": [new_code_cell(f"{PUBLIC_CHECK}\n\n\n# HIDDEN\n{SECRET_CHECK}")]},
        *(
            {"last": [new_tagged_cell(f"x = {SECRET}", *tags)]}
            for tags in [["hidden-helper"], ["Hidden_Helpers"], ["hidden"], ["solution"]]
        ),
        {"last": [new_tagged_cell(f"x = {SECRET}", "public-helpers", "hidden-helpers")]},
        {"last": [new_tagged_cell(f"# HIDDEN\nx = {SECRET}", "public-helpers")]},
        {"last": [new_tagged_cell(f"x = {SECRET}  # SOLUTION", "shown-helpers")]},
        replace_solution(f"return {SECRET}  # solution"),
        replace_solution(f"return {SECRET}  # SOLUTON"),
        replace_solution(f"return {SECRET}  # SOLUTION, the short one"),
        replace_solution(f"# SOLUTION\n    return {SECRET}"),
        replace_solution(f"# begin solution\n    return {SECRET}\n    # end solution"),
        replace_solution(f"# BEGIN SOLUTION\n    return {SECRET}"),
        replace_solution(f"return {SECRET}\n    # END SOLUTION"),
        replace_solution(f"return (  # SOLUTION\n        {SECRET})"),
        replace_solution(f"return ({SECRET}\n        + 1)  # SOLUTION"),
        replace_solution(f"return {SECRET} \\\n        + 1  # SOLUTION"),
        {"solution": [new_code_cell(f"def double(x):\n    return {SECRET}")]},
    ],
)
def test_malformed_marker_error_names_cell(load_master, changes):
    with pytest.raises(UsageError, match=r"cannot be used: cell \d+, which starts"):
        load_master(changes)


def replace_settings(lines):
    return {"begin": [new_raw_cell(f"# BEGIN QUESTION\n{lines}")]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"title": [new_markdown_cell("Tiny homework")]}, "title"),
        ({"heading": [new_markdown_cell("Double it")]}, "cell 2, .* heading"),
        (
            {"public": [new_code_cell(PUBLIC_CHECK), new_code_cell("")]},
            "cell 9, which is empty, is among the tests",
        ),
        (
            {"public": [new_code_cell(PUBLIC_CHECK), new_markdown_cell("A note")]},
            "cell 9, .* among the tests",
        ),
        ({"public": [new_code_cell("def check(:")]}, "cell 8, .* not Python"),
        ({"public": [new_code_cell("def check(double): pass")]}, "cell 8, .* docstring"),
        ({"public": [new_code_cell(SECRET_CHECK)]}, "more than one check"),
        ({"public": []}, "cell 2, .* needs a public check"),
        ({"end solution": []}, "cell 4, .* '# END SOLUTION'"),
        ({"begin": [new_markdown_cell("# BEGIN QUESTION")]}, "cell 2, .* must be a raw cell"),
        (replace_settings("name: why"), "more than one question"),
        (replace_settings("points: 2"), "needs a name"),
        (replace_settings("name: a\npoints: [1]"), "2 checks, but points of length 1"),
        (replace_settings("name: a\npoints: [1, -1]"), "-1 points"),
        (replace_settings("name: a\npoints: two"), "'two' as its points"),
        (replace_settings("name: a\nlibary: true"), "libary"),
        (replace_settings("name: [a"), "not YAML"),
    ],
)
def test_invalid_master_error_names_cause(load_master, changes, message):
    with pytest.raises(UsageError, match=f"cannot be used: .*{message}"):
        load_master(changes)


@pytest.mark.parametrize("content", ["", "{", "{}", "[]", '{"nbformat": 4}'])
def test_invalid_notebook_json_is_rejected(tmp_path, content):
    (tmp_path / "tiny.ipynb").write_text(content)
    with pytest.raises(UsageError, match="cannot be used"):
        master.load_assignment("tiny", tmp_path)


@pytest.mark.parametrize(
    ("question_points", "check_points", "expected"),
    [("", "", [0.5, 0.5]), ("points: 3", "", [1.5, 1.5]), ("points: 3", "points: 1", [1, 2])],
)
def test_checks_split_remaining_points(load_master, question_points, check_points, expected):
    config = f'""" # BEGIN TEST CONFIG\n{check_points}\nhidden: false\n""" # END TEST CONFIG'
    public = new_code_cell(f"{config}\n{PUBLIC_CHECK}")
    question = load_master(
        replace_settings(f"name: twice\n{question_points}") | {"public": [public]}
    ).questions[0]
    assert [check.points for check in question.checks] == expected


def test_solution_markers_leave_placeholders(load_master):
    lines = [
        "a, b[0] = 1, 2  # SOLUTION",
        "print(a == 1)  # SOLUTION",
        "c = 3  # SOLUTION NO PROMPT",
        "# Keep the solution short",
        "# BEGIN SOLUTION NO PROMPT\nd = 4\n# END SOLUTION",
        '""" # BEGIN PROMPT\nd = None\n"""; # END PROMPT',
    ]
    cells = load_master({"solution": [new_code_cell("\n".join(lines))]}).student_cells
    assert cells[2].source == "a, b[0] = ...\n...\n# Keep the solution short\nd = None"
