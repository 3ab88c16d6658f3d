"""The one number parser, for tables, grades and typed answers, and its use on whole columns."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import compress, filterfalse
from typing import NamedTuple

BOOLEAN = "boolean"
"""The unit of a cell such as "yes" or "FALSE"."""

_BOOLEANS = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
_CURRENCY = (
    r"[A-Z]{0,2}[$£¥￥\u20a0-\u20c0]|USD|EUR|GBP|CHF|JPY|CNY|INR|[CA][AU]D|[SND][EOK]K|kr|zł"
)
_MAX_CACHED_CELLS = 100_000
_MAX_CACHED_PLAIN_CELLS = 2_000  # these parse quickly, and are cached only to share their floats


class Quantity(NamedTuple):
    """A cell's ``value``, and its ``unit``: "", "%", a currency or ``BOOLEAN``."""

    value: float
    unit: str


def parse_number(cell: str, decimal: str = ".") -> Quantity | None:
    """Return the finite number in ``cell`` under the decimal mark ``decimal``, or None.

    >>> parse_number("1.200,50 €", ","), parse_number("1.5%")
    (Quantity(value=1200.5, unit='€'), Quantity(value=0.015, unit='%'))
    """
    cell = " ".join(cell.replace("−", "-").split())
    if cell.lower() in _BOOLEANS:
        return Quantity(_BOOLEANS[cell.lower()], BOOLEAN)
    if not (match := _compile_pattern(decimal).fullmatch(cell)):
        return None
    unit = match["prefix"] or match["suffix"] or ""
    signs = "".join(filter(None, match.group("bracket", "sign", "inner_sign")))
    if len(signs) > 1 or (match["prefix"] and match["suffix"]):
        return None
    whole, _, fraction = match["digits"].replace(match["group"] or "_", "").partition(decimal)
    if unit == "%":  # moving the point is exact, whereas 1.1 / 100 != 0.011
        whole, fraction = whole[:-2], whole[-2:].zfill(2) + fraction
    value = float(f"{whole}.{fraction}e{match['exponent'] or 0}")
    if not math.isfinite(value):
        return None
    return Quantity(-value if value and signs in ("-", "(") else value, unit)


def is_number(cell: str, *, allow_booleans: bool = True) -> bool:
    """Return whether ``cell`` is a number under either decimal mark."""
    number = parse_number(cell, ".") or parse_number(cell, ",")
    return number is not None and (allow_booleans or number.unit != BOOLEAN)


@cache
def _compile_pattern(decimal: str) -> re.Pattern[str]:
    thousands = " '’" + ("," if decimal == "." else ".")
    return re.compile(
        rf"(?P<bracket>\()?(?P<sign>[-+])?(?:(?P<prefix>{_CURRENCY}) ?(?P<inner_sign>-)?)?"
        rf"(?=[{decimal}]?\d)(?P<digits>"
        rf"(?:\d*|[1-9]\d{{0,2}}(?P<group>[{thousands}])\d{{3}}(?:(?P=group)\d{{3}})*)"
        rf"(?:[{decimal}]\d*)?)(?:[eE](?P<exponent>[-+]?\d+))?"
        rf"(?: ?(?P<suffix>%|{_CURRENCY}))?(?(bracket)\))"
    )


def _parse_plain_cells(text: str, decimal: str) -> list[float]:
    """Convert NUL-separated cells at C speed. Return [] unless each is an unformatted number."""
    if re.fullmatch(rf"[-+0-9eE\0{decimal}]*", text):
        with suppress(ValueError):
            values = list(map(float, text.replace(decimal, ".").split("\0")))
            if math.isfinite(sum(values)):
                return values
    return []


class ColumnParser:
    """Parses one column in batches, under one decimal mark and one unit.

    Args:
        name: The column's name, for error messages.
        decimal: The decimal mark, or None to take it from the first cell that has one reading.
        iterate_cells: Returns ``(line, cell)`` for the whole column, to find that cell.
        prefer_point: Whether 1.234 is a decimal when no cell of the column has a comma.
        is_count: Whether the values are whole, so that 1,200 has a thousands separator.
    """

    def __init__(
        self,
        name: str,
        decimal: str | None,
        iterate_cells: Callable[[], Iterable[tuple[int, str]]],
        prefer_point: bool,
        is_count: bool,
    ) -> None:
        self.name, self._explicit_decimal = name, decimal
        self._iterate_cells, self._prefer_point = iterate_cells, prefer_point
        self._is_count = is_count
        self._values: dict[str, float] = {}
        self.units: dict[str, str] = {}
        """Each unit of the nonzero cells so far, with one such cell."""

    def parse_cells(self, cells: Sequence[str], lines: Sequence[int]) -> list[float]:
        """Return the cells' values, or raise ValueError with a line number from ``lines``."""
        with suppress(KeyError):
            return list(map(self._values.__getitem__, cells))
        text = "\0".join(cells)
        decimal = self._decimal if "." in text or "," in text else "."
        values = _parse_plain_cells(text, decimal)
        if len(values) == len(cells):
            if len(self._values) < _MAX_CACHED_PLAIN_CELLS:
                self._values.update(zip(cells, values, strict=True))
            if "" not in self.units and any(values):
                self.units[""] = next(compress(cells, values))
        else:
            if len(self._values) > _MAX_CACHED_CELLS:
                self._values.clear()
            for cell in filterfalse(self._values.__contains__, cells):
                if (number := parse_number(cell, decimal)) is None:
                    raise ValueError(self._describe_error(cell, lines[cells.index(cell)], decimal))
                self._values[cell] = number.value
                if number.value:
                    self.units.setdefault(number.unit, cell)
            values = list(map(self._values.__getitem__, cells))
        self._validate_units()
        return values

    @cached_property
    def _decimal(self) -> str:
        if self._explicit_decimal:
            return self._explicit_decimal
        error, has_comma, has_three_zero_decimals = "", False, True
        for line, cell in self._iterate_cells():
            has_three_zero_decimals &= cell.rstrip().endswith((".000", ",000"))
            if "." not in cell and "," not in cell:
                continue
            point, comma = parse_number(cell, "."), parse_number(cell, ",")
            if bool(point) != bool(comma):
                return "." if point else ","
            if point and comma:
                has_comma |= "," in cell
                error = error or (
                    f"Line {line} needs an unambiguous number: {cell} may have a decimal mark or "
                    f'a thousands separator. Give decimal="." to read it as {point.value:g} or '
                    f'decimal="," for {comma.value:g}, or save the table without thousands '
                    "separators or with another number of decimals."
                )
        if error and self._is_count and not has_three_zero_decimals:
            return "." if has_comma else ","
        if error and (has_comma or not self._prefer_point):
            raise ValueError(error)
        return "."

    def _validate_units(self) -> None:
        # A plain 2 beside $3 is $2, but beside 3% it may be 2% or 200%.
        units = self.units.keys() if "%" in self.units else self.units.keys() - {"", BOOLEAN}
        if len(units) > 1:
            examples = {self.units[unit] for unit in units}
            lines = {cell: line for line, cell in self._iterate_cells() if cell in examples}
            actual = " and ".join(f"{cell!r} on line {line}" for cell, line in lines.items())
            raise ValueError(f"The column {self.name!r} needs one unit throughout; got {actual}.")

    def _describe_error(self, cell: str, line: int, decimal: str) -> str:
        if is_number(cell):
            advice = (
                "Change decimal." if self._explicit_decimal else "Use one decimal mark throughout."
            )
        elif any(is_number(other) for _, other in self._iterate_cells()):
            advice = "Correct the cell, or delete the row."
        else:
            advice = "That column has no numbers, so choose another column."
        return (
            f"Line {line} needs a number such as 1{decimal}5, 15% or yes in the column "
            f"{self.name!r}; got {cell[:60]!r}. {advice}"
        )
