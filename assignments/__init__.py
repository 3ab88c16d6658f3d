"""Release the course assignments and grade a class. The manual is docs/instructors.md."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MASTERS_DIRECTORY = ROOT / "assignments" / "masters"
BOOK_DIRECTORY = ROOT / "book"
PAGES_DIRECTORY = BOOK_DIRECTORY / "assignments"


class UsageError(Exception):
    """Invalid input or options. The command prints the message, with no traceback."""
