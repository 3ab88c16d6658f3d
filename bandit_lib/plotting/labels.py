"""Find the formulas in a chart's text, by one rule for matplotlib and the page."""

import re

# Pandoc's rule: no space just inside either dollar sign, and no digit after the closing one.
FORMULA_PATTERN = re.compile(r"(?<![\\$])\$(?!\s)((?:\\.|[^\\$\n])+)(?<!\s)\$(?![\d$])")


def split_label(label: str) -> list[str]:
    r"""Return the plain text and the TeX of ``label`` alternately, starting with plain text.

    ``"$3 or $5"`` has no formula. In plain text, ``\$`` stands for a dollar sign.
    """
    parts = FORMULA_PATTERN.split(label)
    parts[::2] = [text.replace(r"\$", "$") for text in parts[::2]]
    return parts
