"""Validate the worker's report on a notebook, and combine it with the checker's verdicts."""

import base64
import re
from dataclasses import dataclass
from typing import Any

from ..authoring.model import GRADED, Assignment, GradingResult
from .channel import MAX_ERROR_LENGTH
from .processes import MALFORMED_DATA, AbortError
from .worker import MAX_ERROR_COUNT


@dataclass(frozen=True)
class NotebookReport:
    """What the worker says of the cells. It explains lost points, and can never earn any."""

    errors: list[str]
    notes: list[str]
    missing_packages: dict[str, str]
    figures: dict[str, str]


def parse_report(assignment: Assignment, message: dict[str, Any]) -> NotebookReport:
    """Return the report in the untrusted ``message``. Raises AbortError if it is malformed."""
    try:
        notes = [
            f"{name} is defined in code cells {', '.join(map(str, numbers))}. The last one counts."
            for name in assignment.answers
            if len(numbers := message["defining_cells"][name]) > 1
        ]
        return NotebookReport(
            errors=[_clean_text(text) for text in message["errors"][:MAX_ERROR_COUNT]],
            notes=[_clean_text(text) for text in notes],
            missing_packages={k: _clean_text(v) for k, v in message["missing_packages"].items()},
            figures={
                name: image
                for name, image in message["figures"].items()
                if name in assignment.figures
                if base64.b64decode(image, validate=True).startswith(b"\x89PNG")
            },
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise AbortError(MALFORMED_DATA) from error


def build_result(
    assignment: Assignment,
    report: NotebookReport,
    verdicts: dict[str, str | None],
    abort_notes: list[str],
) -> GradingResult:
    """Return the result for ``verdicts``, with no score if one rests on a missing package."""
    failures, packages, package_by_name = {}, set(), report.missing_packages
    for check in (check for question in assignment.coding_questions for check in question.checks):
        failure = verdicts[check.function_name]
        failures[check.function_name] = failure and _clean_text(failure)
        if failure is not None:
            # "*" stands for the unknown names of `from package import *`.
            names = [*check.answers, *(["*"] if failure.startswith("NameError") else [])]
            packages |= {package_by_name[name] for name in names if name in package_by_name}
            if not check.hidden:
                packages |= set(re.findall(r"^ModuleNotFoundError: .*?'(\w+)", failure))
    if packages:
        package_list = ", ".join(sorted(packages))[:100]
        return GradingResult(f"missing package: its code uses {package_list}, not installed here")
    failures, notes = assignment.apply_library_penalty(failures), [*abort_notes, *report.notes]
    return GradingResult(GRADED, failures, report.errors, report.figures, notes, bool(abort_notes))


def _clean_text(text: str) -> str:
    return text[:MAX_ERROR_LENGTH].encode(errors="replace").decode()  # JSON allows lone surrogates
