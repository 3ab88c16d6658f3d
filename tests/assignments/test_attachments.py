"""Pictures that an instructor pastes into a master."""

import nbformat

from assignments.authoring import master
from assignments.authoring.copies import render_student_notebook
from tests.assignments.support import write_tiny_master


def test_student_copy_keeps_only_linked_attachments(tmp_path):
    path = write_tiny_master(tmp_path) / "tiny.ipynb"
    notebook = nbformat.read(path, as_version=4)
    notebook.cells[0].source += "\n\n![A sketch](attachment:My%20sketch.png)"
    picture = {"image/png": "AAAA"}
    notebook.cells[0].attachments = {"My sketch.png": picture, "unused.png": picture}
    nbformat.write(notebook, path)
    cells = nbformat.reads(
        render_student_notebook(master.load_assignment("tiny", tmp_path)), as_version=4
    ).cells
    assert [name for cell in cells for name in cell.get("attachments", {})] == ["My sketch.png"]
