"""The cases of an exercise: arguments for the user's function, and the expected result."""

import contextlib
import copy
import functools
import inspect
import math
import reprlib
from collections import Counter
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from .comparison import convert_to_builtin, same

Function = Callable[..., Any]

FLOAT32_TOLERANCE = 1e-5
SAMPLE_SIZE = 1500
# By the Chernoff bound, a right answer's count fails with probability below 2 exp(-21) = 1.5e-9.
MAX_DIVERGENCE = 21


class Case:
    """One call of the reader's function, and what it must return.

    Numbers are compared to seven digits, and a list is as good as a tuple or an array.
    """

    def __init__(self, *arguments: Any, expect: Any) -> None:
        self.arguments, self.expect = arguments, expect

    def observe(self, function: Function) -> Any:
        """Return the result of calling ``function`` on a copy of the arguments."""
        return function(*copy.deepcopy(self.arguments))

    def observe_or_catch(self, function: Function) -> Any:
        """Return ``observe(function)``, or the exception that it raises."""
        try:
            return self.observe(function)
        except Exception as error:
            return error

    def is_match(self, actual: Any, expected: Any) -> bool:
        """Return whether ``actual`` matches ``expected``: ``self.expect``, or another result."""
        return same(actual, expected)

    def is_nearly_correct(self, actual: Any) -> bool:
        """Return whether ``actual`` equals the expected result to single precision."""
        return same(actual, self.expect, FLOAT32_TOLERANCE)

    def sample_variations(self, count: int, rng: np.random.Generator) -> list[Case]:
        """Return ``count`` copies of this case, with rescaled floats and no expected result."""
        # Shrinking keeps signs, zeros and probabilities valid. Equal numbers stay equal.
        scalings = (functools.cache(lambda x: x * rng.uniform(0.2, 1)) for _ in range(count))
        return [Case(*_map_floats(self.arguments, scale), expect=None) for scale in scalings]

    def format_call(self, name: str) -> str:
        """Format the call of the function named ``name``."""
        return f"{name}({', '.join(map(_format_value, self.arguments))})"

    def format_result(self, observed: Any) -> str:
        """Format the result ``observed``."""
        return _format_value(observed)


class RandomCase(Case):
    """Many calls of a function that returns an arm, and each arm's probability.

    The function gets a numpy generator as its last argument.
    """

    def __init__(self, *arguments: Any, expect: Sequence[float]) -> None:
        super().__init__(*arguments, expect=dict(enumerate(expect)))

    def observe(self, function: Function) -> Any:
        rng, counts = np.random.default_rng(0), Counter[Any]()
        with contextlib.ExitStack() as stack:
            for index in range(SAMPLE_SIZE):
                if index == 1:  # only the first call's output is shown
                    stack.enter_context(contextlib.redirect_stdout(None))
                arm = convert_to_builtin(function(*map(copy.copy, self.arguments), rng))
                if not isinstance(arm, Real):
                    return arm
                counts[arm] += 1
        return Counter({arm: count / SAMPLE_SIZE for arm, count in sorted(counts.items())})

    def is_match(self, actual: Any, expected: Any) -> bool:
        if not (isinstance(actual, Counter) and isinstance(expected, dict)):
            return False
        for arm in {*actual, *expected}:
            frequency, probability = actual[arm], expected.get(arm, 0)
            if expected is not self.expect:  # two samples: test against their pooled frequency
                probability = (frequency + probability) / 2
            if SAMPLE_SIZE * _compute_bernoulli_kl(frequency, probability) > MAX_DIVERGENCE:
                return False
        return True

    def sample_variations(self, count: int, rng: np.random.Generator) -> list[Case]:
        return []  # each variation would cost another SAMPLE_SIZE calls

    def format_call(self, name: str) -> str:
        return f"{super().format_call(name)[:-1]}, rng), called {SAMPLE_SIZE} times"

    def format_result(self, observed: Any) -> str:
        if not isinstance(observed, dict):
            return f"{_format_value(observed)}, which is not the number of an arm"
        arms = list(dict.fromkeys([*self.expect, *observed]))[:12]
        return ", ".join(f"arm {arm}: {observed.get(arm, 0):.1%}" for arm in arms)


def _compute_bernoulli_kl(frequency: float, probability: float) -> float:
    """Return the Kullback-Leibler divergence between two Bernoulli distributions."""
    pairs = (frequency, probability), (1 - frequency, 1 - probability)
    return sum(p * math.log(p / q) if q > 0 else math.inf for p, q in pairs if p > 0)


def _map_floats(value: Any, transform: Callable[[float], float]) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.reshape(_map_floats(value.tolist(), transform), value.shape)
    if type(value) in (list, tuple):
        return type(value)(_map_floats(item, transform) for item in value)
    return transform(value) if isinstance(value, float) else value


def _format_value(value: Any) -> str:
    value, brackets = convert_to_builtin(value), "()" if isinstance(value, tuple) else "[]"
    if isinstance(value, list):
        items = [*map(_format_value, value[:12]), *["…"] * (len(value) > 12)]
        return brackets[0] + ", ".join(items) + brackets[1]
    if inspect.isfunction(value):
        return value.__name__
    return f"{value:.10g}" if isinstance(value, float) else reprlib.repr(value)
