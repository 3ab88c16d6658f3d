"""User policies: how they are called, and what their probabilities must be."""

from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._validation import FloatArray, IntArray, format_argument_error, validate_array
from ...agents.protocols import vectorised
from ...policies import POLICY_CONTRACT, Policy, get_probability_function
from .copying import Copier
from .introspection import get_added_names, is_vectorised, reject_ignored_methods
from .isolation import Isolation


def validate_policy_subclass(policy: object) -> None:
    """Raise TypeError if a subclass of a built-in policy puts its rule in an unused method."""
    if isinstance(policy, Policy) and not get_added_names(type(policy)) & set(vars(Policy)):
        advice = "Override probabilities(estimates, counts, step)."
        reject_ignored_methods(type(policy), {"__call__", "choose", "update"}, advice)


class PolicyAdapter(Policy):
    """A user's policy in many runs, with a copy for each run and its results validated."""

    def __init__(self, policy: object, runs: int, isolation: Isolation) -> None:
        function = get_probability_function(policy)
        if is_vectorised(policy) and not is_vectorised(function):
            function = vectorised(partial(function))
        self._is_vectorised = is_vectorised(function)
        self._functions = isolation.create_instances("policy", function, runs, None)
        self._initial_state = None
        if self._is_vectorised and not isolation.is_recording:
            self._initial_state = Copier("policy", self._functions[0]).serialised

    def compute_weights(self, estimates: FloatArray, counts: Any, step: int) -> NDArray[Any]:
        """Return the policy's validated probabilities for a table of runs."""
        # The policy gets copies, so that it cannot modify the agent's tables.
        tables = estimates.copy("K"), counts.copy("K")
        if self._is_vectorised:
            result = self._functions[0](*tables, step)
        else:
            # Each result is copied too, in case the policy reuses one array.
            runs = zip(self._functions, *tables, strict=True)
            result = [copy(function(row, pulls, step)) for function, row, pulls in runs]
        table = _validate_probabilities(result, counts, step)
        if self._initial_state and step.bit_count() == 1:  # steps 1, 2, 4, ... show a missing axis
            self._check_rows_independent(table, estimates, counts, step)
        return table

    def _check_rows_independent(
        self, table: FloatArray, estimates: FloatArray, counts: IntArray, step: int
    ) -> None:
        copier = Copier("policy", self._functions[0])
        if copier.serialised != self._initial_state:
            return  # its state covers all the runs, so it cannot be called for one
        for run in range(min(len(table), 8)):
            if not np.allclose(copier.copy()(estimates[[run]], counts[[run]], step), table[run]):
                raise ValueError(
                    f"policy is marked vectorised, but at step {step} its answer for one run "
                    "depends on the others. Give its maxima and sums axis=-1, keepdims=True, "
                    "and draw no random numbers in it."
                )


def _validate_probabilities(result: Any, counts: IntArray, step: int) -> FloatArray:
    name = f"the policy's probabilities at step {step}"
    with suppress(ValueError):  # rows of unequal length fail in validate_array, below
        result = np.asarray(result)
    if isinstance(result, np.ndarray) and result.shape != counts.shape:
        actual = result[0] if result.shape[:1] == counts.shape[:1] else result
        allowed = f"{counts.shape[1]} numbers for each run"
        raise ValueError(format_argument_error(name, allowed, actual, POLICY_CONTRACT))
    table = validate_array(name, result, 0, 1 + 1e-6)
    totals = table.sum(axis=1)
    worst = totals[np.abs(totals - 1).argmax()]
    if abs(worst - 1) > 1e-5:
        raise ValueError(f"{name} must add up to 1 for each run; got {worst:g}")
    return table
