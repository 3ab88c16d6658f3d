"""A progress line on stderr."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

PROGRESS_DELAY_SECONDS = 2.0


@contextmanager
def show_progress(
    label: str, total: int, unit: str, is_enabled: bool
) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the count completed. It prints only after the delay."""
    due, has_printed = monotonic() + (PROGRESS_DELAY_SECONDS if is_enabled else math.inf), False

    def report_progress(count: int) -> None:
        nonlocal due, has_printed
        if monotonic() > due or (has_printed and count == total):
            print(f"\r{label}: {count:,} of {total:,} {unit}", end="", file=sys.stderr, flush=True)
            due, has_printed = monotonic() + 0.5, True

    try:
        yield report_progress
    finally:
        if has_printed:
            print(file=sys.stderr)
