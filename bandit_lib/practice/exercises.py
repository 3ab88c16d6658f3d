"""Coding exercises that check a reader's function and say what is wrong with it."""

import contextlib
import html
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..plotting.charts import Chart
from .cases import Case, Function
from .error_messages import BoundedOutput, OutputLimitError, describe_error, format_traceback
from .hints import find_hint

# An answer that is wrong in 1% of its calls survives this many with probability 3e-7.
REPEAT_CALL_COUNT = 1500
REPEAT_TIMEOUT_SECONDS = 0.2  # of CPU time
INCONSISTENT_MESSAGE = (
    "Not yet. Your function passed this case, and then failed it when called again. It must not "
    "draw random numbers, or keep anything from one call to the next."
)


@dataclass(frozen=True)
class Feedback:
    """The verdict on an answer. It shows itself when it ends a cell."""

    exercise: Exercise
    passed: bool
    message: str
    details: str = ""
    printed: str = ""
    chart: Chart | None = None

    def __repr__(self) -> str:
        printed = self.printed and f"Your code printed:\n{self.printed}"
        return "\n".join(part for part in (self.message, self.details, printed) if part)

    def _repr_html_(self) -> str:
        body = html.escape(repr(self).removeprefix(self.message).strip())
        colour = "#009E73" if self.passed else "#E69F00"
        chart_html = self.chart._repr_mimebundle_()["text/html"] if self.chart else ""
        return (
            f'<div style="border-left: 4px solid {colour}; padding-left: 0.8em">'
            f"<p><b>{html.escape(self.message)}</b></p>{body and f'<pre>{body}</pre>'}</div>"
            + chart_html
        )


@dataclass(frozen=True)
class Exercise:
    """A function for the reader to write.

    Args:
        name: The function's name.
        cases: What it must do, simplest first.
        mistakes: ``{hint: wrong function}``. An answer that behaves like one gets its hint.
        chart: Optional. Takes the reader's function, once it has passed, and returns a chart.
    """

    name: str
    cases: Sequence[Case]
    mistakes: Mapping[str, Function]
    chart: Callable[[Function], Chart] | None = None

    def check(self, answer: Function, *, echo: Callable[[str], object] = len) -> Feedback:
        """Return the feedback on ``answer``. A wrong or unfinished answer does not raise.

        ``echo`` receives the answer's output immediately, in case the check never ends.
        """
        return _Checker(self, answer, echo).run()


class _Checker:
    """Runs the cases of ``exercise`` on one ``answer``, and captures its output."""

    def __init__(self, exercise: Exercise, answer: Any, echo: Callable[[str], object]) -> None:
        self._exercise, self._answer, self._output = exercise, answer, BoundedOutput(echo)
        code = getattr(answer, "__code__", None)
        self._file_labels = {code.co_filename: ""} if code else {}

    def run(self) -> Feedback:
        with contextlib.redirect_stdout(self._output), contextlib.redirect_stderr(self._output):
            try:
                feedback = self._run_cases()
            except (Exception, SystemExit, OutputLimitError) as error:
                message = describe_error(error, "Not yet. ")
                details = format_traceback(error, self._file_labels)
                feedback = Feedback(self._exercise, False, message, details)
        return replace(feedback, printed=self._output.getvalue())

    def _run_cases(self) -> Feedback:
        exercise = self._exercise
        if not callable(self._answer):
            return Feedback(exercise, False, f"Not yet. Define a function called {exercise.name}.")
        if failure := self._find_failure(exercise.cases):
            return failure
        self._output.is_muted = True
        if failure := self._find_failure(self._repeat_cases()):
            return replace(failure, message=INCONSISTENT_MESSAGE)
        chart = exercise.chart(self._answer) if exercise.chart else None
        message = f"Correct. {exercise.name} passes all {len(exercise.cases)} cases."
        return Feedback(exercise, True, message, chart=chart)

    def _repeat_cases(self) -> Iterator[Case]:
        """Yield the cases repeatedly, to detect an answer that is correct only on some calls."""
        # A case that overrides `observe` decides how often to call.
        cases = [case for case in self._exercise.cases if type(case).observe is Case.observe]
        deadline = time.process_time() + REPEAT_TIMEOUT_SECONDS
        for case in itertools.islice(itertools.cycle(cases), REPEAT_CALL_COUNT):
            yield case
            if time.process_time() > deadline:
                return

    def _find_failure(self, cases: Iterable[Case]) -> Feedback | None:
        for case in cases:
            actual = case.observe_or_catch(self._answer)
            if isinstance(actual, Exception) or not case.is_match(actual, case.expect):
                self._output.is_muted = True
                return self._describe_failure(case, actual)
        return None

    def _describe_failure(self, case: Case, actual: Any) -> Feedback:
        exercise, name = self._exercise, self._exercise.name
        is_missing = actual is None or actual is ...
        if isinstance(actual, Exception):
            message = describe_error(actual, "Not yet. ")
            result = f"an error\n\n{format_traceback(actual, self._file_labels)}"
        elif is_missing:
            message, result = f"Not yet. {name} returns nothing. End it with a return.", "nothing"
        else:
            message = "Not yet. Work through this case by hand, and compare it with your code."
            result = case.format_result(actual)
        cases = sorted(exercise.cases, key=lambda other: other is not case)
        if not is_missing and (hint := find_hint(self._answer, cases, exercise.mistakes)):
            message = f"Not yet. {hint}"
        expected = case.format_result(case.expect)
        details = f"Input:    {case.format_call(name)}\nExpected: {expected}\nGot:      {result}"
        return Feedback(exercise, False, message, details)
