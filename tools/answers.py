"""Read the solutions of exercises and assignments, for tests and benchmarks."""

from collections.abc import Iterator
from pathlib import Path

import nbformat

from assignments.authoring.model import Assignment


def read_solutions(chapter_path: Path) -> Iterator[str]:
    """Yield each solution's source in the notebook at ``chapter_path``, without its check call."""
    for cell in nbformat.read(chapter_path, as_version=4).cells:
        code, _, last_line = cell.source.rpartition("\n")
        if "solution" in cell.metadata.get("tags", []) and ".check(" in last_line:
            yield code


def get_solution_sources(assignment: Assignment) -> dict[int, str]:
    """Return the solutions of ``assignment``, by index among its page's visible code cells."""
    starters, solutions = (
        [c for c in cells if c.cell_type == "code" and "remove-cell" not in c.metadata.tags]
        for cells in (assignment.student_cells, assignment.solved_cells)
    )
    pairs = enumerate(zip(starters, solutions, strict=True))
    return {i: solved.source for i, (starter, solved) in pairs if solved.source != starter.source}
