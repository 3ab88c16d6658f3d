"""Questions that a reader answers in a moment: a choice, several choices, or a number."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from hashlib import sha256
from itertools import permutations
from typing import Any

import numpy as np

from .._validation import (
    format_argument_error,
    set_frozen_fields,
    validate_integer,
    validate_number,
)
from .number_parsing import PARSE_ERROR_MESSAGE, parse_candidates

Verdict = tuple[bool | None, str]  # passed (None for empty or unparsable input), and why
MAX_SAMPLING_ATTEMPTS = 200
NO_SELECTION_MESSAGE = "Choose an answer first."
INCOMPLETE_MESSAGE = "What you have ticked is right, but it is not all."
UNRECOGNISED_MESSAGE = "Work it through once more."
CLOSE_MESSAGE = "That is close. Keep more digits as you work, and round only at the end."
NOT_INTEGER_MESSAGE = "That is close, but the answer is a whole number."
ROUNDING_ERROR = 1e-9  # of floating-point arithmetic, in an answer that is meant to be an integer


@dataclass(frozen=True)
class Choice:
    """Options to choose among. All text is Markdown, with ``$`` around mathematics.

    Args:
        text: What is asked.
        right: ``{option: why it is right}``.
        wrong: ``{option: the misunderstanding behind it}``.
        several: Whether the reader ticks every right option, in place of choosing one.
        ordered: All the options, if their order matters. Otherwise numbers ascend, and other
            options are shuffled.
    """

    text: str
    _: KW_ONLY
    right: Mapping[str, str]
    wrong: Mapping[str, str]
    several: bool = False
    ordered: Sequence[str] = ()

    def __post_init__(self) -> None:
        options = [*self.right, *self.wrong]
        if len(set(options)) < max(2, len(options)):
            allowed = "two or more, all different"
            raise ValueError(format_argument_error("the options", allowed, options))
        if not self.right or (len(self.right) > 1 and not self.several):
            allowed = "one option, or at least one with several=True"
            raise ValueError(format_argument_error("right", allowed, list(self.right)))
        if self.ordered and sorted(self.ordered) != sorted(options):
            allowed = "a list of all the options"
            raise ValueError(format_argument_error("ordered", allowed, self.ordered))

    @property
    def options(self) -> list[str]:
        """The options, in the order in which they are shown."""
        if self.ordered:
            return list(self.ordered)
        options = [*self.right, *self.wrong]
        values = {option: parse_candidates(option.strip("$")) for option in options}
        if all(values.values()):
            return sorted(options, key=values.__getitem__)
        return sorted(options, key=lambda option: sha256((self.text + option).encode()).digest())

    @property
    def instruction(self) -> str:
        """The instruction that is shown below the question."""
        return "Tick every one that is right." if self.several else "Choose one."

    @property
    def answer_key(self) -> str:
        """The right answer, with its reason."""
        options = [option for option in self.options if option in self.right]
        return "\n\n".join(f"**{option.rstrip('.')}.** {self.right[option]}" for option in options)

    def grade_answer(self, selected: Collection[str]) -> Verdict:
        """Return the verdict on the ``selected`` options."""
        if not selected:
            return None, NO_SELECTION_MESSAGE
        options = [option for option in self.options if option in selected]
        if explanations := [self.wrong[option] for option in options if option in self.wrong]:
            return False, "\n\n".join(explanations)
        if set(selected) != set(self.right):
            return False, INCOMPLETE_MESSAGE
        return True, "\n\n".join(self.right[option] for option in options)


@dataclass(frozen=True)
class Number:
    """A number to work out. It is right if it is within half a unit of the last place asked for.

    If ``places`` is 0 and ``answer`` is itself a whole number, such as a count, only that number
    is right. This does not apply to a percentage.

    Args:
        text: What is asked, in Markdown.
        answer: The exact answer.
        places: How many decimals are asked for. 0 asks for a whole number.
        why: The working.
        wrong: ``{misunderstanding: the number that it leads to}``.
        percent: Whether to ask for a percentage. ``answer`` and ``wrong`` are still shares.
    """

    text: str
    _: KW_ONLY
    answer: float
    places: int
    why: str
    wrong: Mapping[str, float] = field(default_factory=dict)
    percent: bool = False

    def __post_init__(self) -> None:
        set_frozen_fields(
            self,
            answer=validate_number("answer", self.answer),
            places=validate_integer("places", self.places, 0, 9),
            wrong={why: validate_number("a wrong value", x) for why, x in self.wrong.items()},
        )

    @property
    def tolerance(self) -> float:
        """Half a unit of the last place asked for. A half may be rounded either way."""
        return 0.5 * 10.0 ** -(self.places + 2 * self.percent) * (1 + 1e-6)

    @property
    def is_unambiguous(self) -> bool:
        """Whether the answer and the wrong values are distinguishable, even after rounding."""
        values = [self.answer, *self.wrong.values()]
        return all(self._is_distinguishable(*pair) for pair in permutations(values, 2))

    def _is_distinguishable(self, value: float, other: float) -> bool:
        if abs(value - other) > 3 * self.tolerance:
            return True
        rounded = parse_candidates(self.format_value(value))[0]
        return min(abs(value - other), abs(rounded - other)) > self.tolerance

    @property
    def instruction(self) -> str:
        """The instruction that is shown below the question."""
        decimals = f"{self.places} decimal place{'s' * (self.places > 1)}"
        if self.percent:
            return f"Give a percentage, to {decimals if self.places else 'a whole number'}."
        return f"Give {decimals}, or a fraction." if self.places else "Give a whole number."

    @property
    def answer_key(self) -> str:
        """The right answer, with its working."""
        return f"**{self.format_value(self.answer)}.** {self.why}"

    @property
    def ranges(self) -> list[tuple[float, float, bool, str]]:
        """``(low, high, passed, why)`` for each range of numbers that is recognised.

        The first range that contains a number decides. The right answer's comes first.
        """
        integer = round(self.answer)
        is_integer = math.isclose(self.answer, integer, rel_tol=1e-14, abs_tol=ROUNDING_ERROR)
        mistakes = [(value, self.tolerance, False, why) for why, value in self.wrong.items()]
        if is_integer and not (self.places or self.percent):
            right = (integer, ROUNDING_ERROR, True, self.why)
            intervals = [right, *mistakes, (integer, self.tolerance, False, NOT_INTEGER_MESSAGE)]
        else:
            intervals = [(self.answer, self.tolerance, True, self.why), *mistakes]
            if self.places:
                intervals.append((self.answer, 3 * self.tolerance, False, CLOSE_MESSAGE))
        return [(x - radius, x + radius, passed, why) for x, radius, passed, why in intervals]

    def format_value(self, value: float) -> str:
        """Format ``value`` to the requested precision."""
        return f"{value:z.{self.places}{'%' if self.percent else 'f'}}".replace("-", "−")

    def grade_answer(self, text: str) -> Verdict:
        """Return the verdict on the typed ``text``."""
        values = parse_candidates(text, self.percent)
        for low, high, passed, why in self.ranges:
            if any(low <= value <= high for value in values):
                return passed, why
        return (False, UNRECOGNISED_MESSAGE) if values else (None, PARSE_ERROR_MESSAGE)


@dataclass(frozen=True)
class Question:
    """A question in a chapter. It shows itself when it ends a cell.

    Args:
        name: Lower-case words joined by hyphens. Readers' progress is kept under it.
        ask: A :class:`Choice` or a :class:`Number`, or a function that takes a numpy generator,
            draws its numbers and returns one. The reader can then ask for another.
        predict: Whether this is a guess, which the reader makes before seeing the next picture.
        exercise: Whether it checks the exercise above it, and makes no sense by itself.
    """

    name: str
    ask: Choice | Number | Callable[[np.random.Generator], Choice | Number]
    _: KW_ONLY
    predict: bool = False
    exercise: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", self.name)):
            allowed = "lower-case words and hyphens"
            raise ValueError(format_argument_error("name", allowed, self.name))
        self.version(0)

    def __repr__(self) -> str:
        return f"Question({self.name!r})"

    @property
    def is_random(self) -> bool:
        """Whether ``ask`` is a function that samples its numbers."""
        return callable(self.ask)

    @property
    def is_standalone(self) -> bool:
        """Whether it can be asked away from its chapter, in a review or a quiz."""
        return not (self.predict or self.exercise)

    def version(self, seed: int) -> Choice | Number:
        """Return the version for ``seed``, resampled until no wrong value rounds to the answer.

        Raises ValueError if that never happens, and TypeError if ``ask`` gives another type.
        """
        rng = np.random.default_rng(seed)
        for _ in range(MAX_SAMPLING_ATTEMPTS):
            version = self.ask(rng) if callable(self.ask) else self.ask
            if not isinstance(version, Choice | Number):
                allowed = "a Choice or a Number"
                raise TypeError(format_argument_error("a question", allowed, version))
            if isinstance(version, Choice) or version.is_unambiguous:
                return version
        values = [version.answer, *version.wrong.values()] if isinstance(version, Number) else []
        raise ValueError(f"{self.name}: at this precision, two of {values} cannot be told apart")

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        from ..widgets.question_widget import QuestionWidget  # the page has no ipywidgets

        widget = QuestionWidget(self.version, self.is_random, self.predict)
        return widget.render_mime_bundle() | {"text/plain": repr(self)}
