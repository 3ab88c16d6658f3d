"""Group a master's cells into questions and blocks, by their BEGIN and END markers."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from nbformat import NotebookNode

HELPER_TAGS = ("public-helpers", "shown-helpers", "hidden-helpers")
_MARKER = re.compile(r"\s*#\s*(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS)\b", re.IGNORECASE)
_IGNORE_MARKER = re.compile(r"(?im)\A\s*#\s*(IGNORE|ASSIGNMENT\s+CONFIG)|^#+ *IGNORE[ #]*$")
# Colab has no raw cells, so an `otter` fence in a Markdown cell is read as one.
_OTTER_FENCE = re.compile(r"^ *```otter *\n(.*?)\n *``` *$", re.DOTALL | re.MULTILINE)


class MasterFormatError(Exception):
    """A master does not follow the format of docs/masters.md."""


@dataclass(frozen=True)
class Cell:
    """A cell of a master. ``number`` counts from 1, and ``str(cell)`` starts an error message."""

    number: int
    kind: str
    source: str
    tags: tuple[str, ...] = ()
    attachments: dict[str, Any] = field(default_factory=dict)
    block: str = ""  # the innermost enclosing block, such as "SOLUTION"

    @property
    def is_ignored(self) -> bool:
        return bool(_IGNORE_MARKER.search(self.source))

    def __str__(self) -> str:
        start = " ".join(self.source.split())[:50]
        return f"cell {self.number}, which {f'starts {start!r}' if start else 'is empty'},"

    def build_error(self, reason: str) -> MasterFormatError:
        return MasterFormatError(f"{self} {reason}")


@dataclass(frozen=True)
class QuestionBlock:
    """The ``# BEGIN QUESTION`` cell that holds a question's settings, and its other cells."""

    header: Cell
    cells: list[Cell]

    def get_cells(self, block: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.block == block]


def parse_cells(master: NotebookNode) -> Iterator[Cell]:
    """Yield the cells of ``master``, with each fenced marker as a separate raw cell."""
    for number, node in enumerate(master.cells, 1):
        source = re.sub(r"\r\n?", "\n", node.source)
        tags = tuple(node.metadata.get("tags", ()))
        cell = Cell(number, node.cell_type, source, tags, node.get("attachments", {}))
        _validate_tags(cell)
        if cell.kind == "markdown" and _OTTER_FENCE.search(source):
            for index, part in enumerate(_OTTER_FENCE.split(source)):
                if part.strip():
                    yield replace(cell, kind="raw" if index % 2 else cell.kind, source=part)
        else:
            yield cell


def _validate_tags(cell: Cell) -> None:
    for tag in set(cell.tags) - set(HELPER_TAGS):
        if matches := difflib.get_close_matches(tag.lower(), HELPER_TAGS, cutoff=0.75):
            raise cell.build_error(f"has the tag {tag}. Is that meant to be {matches[0]}?")
    if len(set(cell.tags) & set(HELPER_TAGS)) > 1:
        raise cell.build_error(f"may have only one of the tags {', '.join(HELPER_TAGS)}.")


def group_by_question(cells: list[Cell]) -> list[Cell | QuestionBlock]:
    """Return ``cells`` in order, with those of each question in a ``QuestionBlock``."""
    parts: list[Cell | QuestionBlock] = []
    question_cells: list[Cell] = []
    open_markers: list[Cell] = []
    for cell in cells:
        keyword, block = _parse_marker(cell)
        current_block = open_markers[-1].block if open_markers else ""
        if not keyword:
            (question_cells if open_markers else parts).append(replace(cell, block=current_block))
        elif keyword == "BEGIN" and current_block == ("" if block == "QUESTION" else "QUESTION"):
            open_markers.append(replace(cell, block=block))
            if block == "QUESTION":
                question_cells = []
                parts.append(QuestionBlock(cell, question_cells))
        elif keyword == "END" and block == current_block:
            open_markers.pop()
        elif current_block and (keyword == "BEGIN" or block == "QUESTION"):
            break  # the current block was not closed
        else:
            missing_block = block if keyword == "END" else "QUESTION"
            raise cell.build_error(f"has no raw cell '# BEGIN {missing_block}' above it.")
    if open_markers:
        block = open_markers[-1].block
        reason = f"opens a {block.lower()} block that no raw cell '# END {block}' closes."
        raise open_markers[-1].build_error(reason)
    return parts


def _parse_marker(cell: Cell) -> tuple[str, str]:
    """Return a marker's keyword and block, such as BEGIN and TESTS, or two empty strings."""
    if not (match := _MARKER.match(cell.source)):
        return "", ""
    keyword, block = match[1].upper(), match[2].upper()
    if cell.kind == "code" and "\n" in cell.source.strip() and block in ("SOLUTION", "PROMPT"):
        return "", ""  # a line marker, which redaction.py handles
    if cell.kind != "raw":
        raise cell.build_error(f"is a {cell.kind} cell, but a marker must be a raw cell.")
    return keyword, block
