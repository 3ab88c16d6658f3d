"""Capture the output of a user's code, and format its exceptions."""

import io
import re
import traceback
from collections.abc import Callable, Mapping

MAX_DISPLAYED_LENGTH = 5_000  # characters
MAX_OUTPUT_LENGTH = 10_000_000


class OutputLimitError(BaseException):
    """Output exceeded MAX_OUTPUT_LENGTH. A user's ``except Exception`` does not catch this."""


class BoundedOutput(io.StringIO):
    """Stores and echoes the first ``max_length`` characters, and raises OutputLimitError."""

    is_muted, _output_length = False, 0

    def __init__(
        self, echo: Callable[[str], object], max_length: int = MAX_DISPLAYED_LENGTH
    ) -> None:
        super().__init__()
        self._echo, self._max_length = echo, max_length

    def write(self, text: str) -> int:
        if self.is_muted:  # while the checker makes extra calls, for a hint or a chart
            return len(text)
        if (capacity := self._max_length - self.tell()) >= 0:
            head = text[:capacity] + "\n… (the rest is not shown)" * (len(text) > capacity)
            super().write(head)
            self._echo(head)
        self._output_length += len(text) + 20  # a cost for each call, to stop short writes too
        if self._output_length > MAX_OUTPUT_LENGTH:
            raise OutputLimitError
        return len(text)

    def close(self) -> None:
        """Stay open, so that ``sys.stdout.close()`` loses no output."""


def describe_error(error: BaseException, prefix: str = "") -> str:
    """Return a short message for ``error``, after ``prefix`` unless a limit was exceeded."""
    if isinstance(error, OutputLimitError):
        return "Stopped: your code printed far too much. Look for an endless loop."
    # A 32-bit numpy refuses the largest arrays before it asks for the memory.
    if isinstance(error, MemoryError) or re.search("too big|Maximum allowed", str(error)):
        return "Stopped: your code asked for too much memory. Check the sizes of your arrays."
    if isinstance(error, SyntaxError):
        return f"{prefix}Python could not read your code."
    return f"{prefix}Your code raised an error."


def format_traceback(error: BaseException, file_labels: Mapping[str, str]) -> str:
    """Format ``error`` with its last 5 frames in ``file_labels``, ``{filename: suffix}``."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in file_labels]
    text = "".join(
        f"Line {f.lineno}{file_labels[f.filename]}{f', in {f.name}' * (f.name != '<module>')}:\n"
        f"    {f.line}\n"
        for f in frames[-5:]
    )
    if not isinstance(error, OutputLimitError):
        text += "".join(traceback.format_exception_only(error))
    if isinstance(error, SyntaxError):
        text = text.replace(f'  File "{error.filename}", line', "Line")
    return text[:MAX_DISPLAYED_LENGTH].rstrip()
