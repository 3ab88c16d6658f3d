"""Validate that a table's rows are observations. Each ValueError names the offending lines."""

import re
import reprlib
from collections.abc import Collection, Iterable

from .csv_reader import Batch, Table, normalise_cell
from .number_parsing import is_number

WIDE_LAYOUT_ADVICE = 'If each column holds the outcomes of one option, give layout="wide".'
_TOTAL_PATTERN = re.compile(
    r"(?:(.+?) )??(?:(?:grand |sub[- ]?)?totals?|sum|summe|gesamt)(?: (.+))?:?"
)


def validate_header(table: Table, names: Iterable[str]) -> None:
    """Reject a header in which one of ``names`` is a number other than a year."""
    for name in names:
        if is_number(name, allow_booleans=False) and not re.fullmatch(r"(19|20)\d\d", name.strip()):
            raise ValueError(_describe_missing_header(table))


def _describe_missing_header(table: Table) -> str:
    return (
        f"The table needs a header: a first line with a name, not a value, for each column. "
        f"Line {table.header_line} looks like data: {reprlib.repr(table.header)}."
    )


def validate_quotes(table: Table, batch: Batch) -> None:
    """Reject a row that spans several lines which each look like a complete row."""
    for line, row in zip(batch.lines, batch.rows, strict=True) if batch.has_line_breaks else ():
        parts = table.delimiter.join(row).replace('"', "").splitlines()
        split_parts = (part.split(table.delimiter) for part in parts if len(parts) > 1)
        width = min(len(row), len(table.header))
        row_count = sum(len(cells) >= width and any(map(is_number, cells)) for cells in split_parts)
        if row_count > (line != table.header_line):
            raise ValueError(
                f"A quotation mark on line {line} makes one cell of lines {line} to "
                f"{line + len(parts) - 1}, which look like rows. Remove it or close it."
            )


def validate_widths(table: Table, batch: Batch) -> None:
    """Reject a row whose cells may not be aligned with the header's."""
    header = table.header
    named_count = max(index for index, name in enumerate(header, 1) if name)
    # Some programs end only the header, or every row but the header, with a delimiter.
    widths = {len(row) for line, row in table.sample.items() if line > table.header_line}
    width = max(min(widths), named_count) if len(widths) == 1 else len(header)
    if width == named_count and set(map(len, batch.rows)) == {width}:
        return
    for line, row in zip(batch.lines, batch.rows, strict=True):
        if len(row) != width or any(row[len(header) :]) or "".join(row[named_count:]).isdigit():
            raise ValueError(
                f"Line {line} needs {named_count} cells, one for each name on line "
                f"{table.header_line}; got {reprlib.repr(row)}."
                + " Has a decimal comma or a thousands separator split a number?"
                * (len(row) > named_count)
            )


def validate_long_layout(table: Table) -> None:
    """Reject a table of three or more columns of only 0 and 1, which may be in either layout."""
    rows = (row for line, row in table.sample.items() if line > table.header_line)
    cells = {cell.strip() for row in rows for cell in row} - {""}
    if sum(map(bool, table.header)) > 2 and cells == {"0", "1"}:
        raise ValueError(
            f"The table's layout is ambiguous, since every column holds only 0 and 1. "
            f'{WIDE_LAYOUT_ADVICE} If one column names the options, give layout="long".'
        )


def validate_labels(table: Table, labels: Collection[str], option: int, outcome: int) -> None:
    """Reject rows of totals, labels that differ only in case, and a misplaced or missing header.

    ``option`` and ``outcome`` are column indices.
    """

    def format_lines(*selected: str) -> str:
        rows = table.iterate_rows()
        lines = [line for line, row in rows if normalise_cell(row[option]) in selected]
        return f"line{'s' * (len(lines) > 1)} {reprlib.repr(lines)[1:-1]}"

    if normalise_cell(table.header[option]) in labels and is_number(table.header[outcome]):
        raise ValueError(_describe_missing_header(table))
    spellings: dict[str, str] = {}
    for label in labels:
        if (other := spellings.setdefault(label.casefold(), label)) != label:
            raise ValueError(
                f"The options {other!r} ({format_lines(other)}) and {label!r} "
                f"({format_lines(label)}) differ only in case. Use one spelling, or distinct names."
            )
    totals = [
        label
        for key, label in spellings.items()
        if (match := _TOTAL_PATTERN.fullmatch(key))
        and all(g in spellings for g in match.groups() if g)
    ]
    if totals:
        raise ValueError(
            f"The option {totals[0]!r} looks like a total of other rows. Delete "
            f"{format_lines(*totals)}, or rename it if it is an option."
        )
    titles = {
        line: normalise_cell(row[option])
        for line, row in table.sample.items()
        if line < table.header_line and len(row) == len(table.header) and is_number(row[outcome])
    }
    for line, label in titles.items():
        if label in labels or list(titles.values()).count(label) > 1:
            raise ValueError(
                f"Line {line} looks like data, but is above the header on line "
                f"{table.header_line}. Move the header to the top."
            )
