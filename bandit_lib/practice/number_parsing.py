"""The syntax of a typed answer, which the page shares. ``parse_number`` converts its numerals."""

import math
import re

from ..datasets.number_parsing import parse_number

# judge.js reads answers before Python has loaded, with these same patterns.
_UNSIGNED = r"(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+]?[0-9]+)?"
NUMBER_PATTERN = rf"^([-+]?) ?({_UNSIGNED})(?: ?/ ?({_UNSIGNED}))? ?(%?)$"
THOUSANDS_PATTERN = r"^[-+]?[1-9][0-9]{0,2}([,. ])[0-9]{3}(?:\1[0-9]{3})*$"
PARSE_ERROR_MESSAGE = "Type one number, such as 0.25 or 1/4 or 25%."
# Characters of other keyboards, with their ASCII equivalents. NFKC would also read 2² as 22.
_ZEROS = (0xFF10, 0x0660, 0x06F0, 0x0966, 0x09E6)  # full-width, Arabic, Persian, Hindi, Bengali
ASCII_EQUIVALENTS = {
    **{chr(zero + digit): str(digit) for zero in _ZEROS for digit in range(10)},
    **{chr(ord(symbol) + 0xFEE0): symbol for symbol in "+-.,/%e"},  # full-width
    **dict(zip("−–ー。、٫٪", "---.,.%", strict=True)),
}


def parse_candidates(text: str, percent: bool = False) -> list[float]:
    """Return each finite number that ``text`` may mean, the likeliest first.

    >>> [parse_candidates(text) for text in ("1/4", "0,5", "91%", "1,250")]
    [[0.25], [0.5], [0.91], [1.25, 1250.0]]

    With ``percent``, a number without a % sign may be a percentage or a fraction.
    """
    text = " ".join(text.lower().split()).translate(str.maketrans(ASCII_EQUIVALENTS))
    values = []
    if match := re.match(NUMBER_PATTERN, text):
        sign, numerator, denominator, percent_sign = match.groups("1")
        value = _parse_numeral(sign + numerator) / (_parse_numeral(denominator) or math.nan)
        values += [value / 100] if percent_sign else [value / 100, value] if percent else [value]
    if re.match(THOUSANDS_PATTERN, text):
        values.append(_parse_numeral(re.sub("[,. ]", "", text)) / (100 if percent else 1))
    return [value for value in values if math.isfinite(value)]


def _parse_numeral(numeral: str) -> float:
    quantity = parse_number(numeral, "," if "," in numeral else ".")
    return quantity.value if quantity else math.inf  # it matched a pattern, so it overflowed
