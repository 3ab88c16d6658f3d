"""Select a hint by comparing an answer's behaviour with that of known mistakes."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, tee
from typing import Any

import numpy as np

from .cases import Case, Function

VARIATION_COUNT = 40
PRECISION_HINT = (
    "Your numbers are nearly right, but they lose precision. Look for rounding, or for a narrow "
    "type such as float32."
)


def find_hint(
    answer: Function, cases: Sequence[Case], mistakes: Mapping[str, Function]
) -> str | None:
    """Return the hint of the only one of ``mistakes`` that behaves like ``answer``, or None.

    Two mistakes can agree on ``cases`` by coincidence, so they must also agree on variations.
    """
    rng = np.random.default_rng(0)
    # Generated lazily: most mistakes differ from the answer on the cases themselves.
    variations = chain.from_iterable(case.sample_variations(VARIATION_COUNT, rng) for case in cases)
    trials = dict(zip(mistakes, tee(chain(cases, variations), len(mistakes)), strict=True))
    cache: dict[Case, Any] = {}
    matches = [
        hint for hint in mistakes if has_same_results(answer, mistakes[hint], trials[hint], cache)
    ]
    if len(matches) == 1:
        return matches[0]
    for case in cases:
        actual = cache[case] if case in cache else case.observe_or_catch(answer)
        if not case.is_nearly_correct(actual):
            return None
    return PRECISION_HINT


def has_same_results(
    answer: Function, mistake: Function, trials: Iterable[Case], cache: dict[Case, Any]
) -> bool:
    """Return whether the functions agree on all ``trials``. ``cache`` has ``answer``'s results."""
    has_returned = False
    for trial in trials:
        if trial not in cache:
            cache[trial] = trial.observe_or_catch(answer)
        actual, expected = cache[trial], trial.observe_or_catch(mistake)
        has_raised = isinstance(actual, Exception) or isinstance(expected, Exception)
        # Compared by repr: exceptions then need the same message, and NaN equals NaN.
        if (has_raised or not trial.is_match(actual, expected)) and repr(actual) != repr(expected):
            return False
        has_returned |= not has_raised
    return has_returned
