"""Give a cell the names that it reads, by running the cells above that define them.

A result is cached by its source and inputs, and only copies of it are handed out, so no run can
affect a later one. A result that cannot be copied is computed again for each run.
"""

import builtins
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import bandit_lib as bl

from .copying import compute_checksum, copy_value
from .dependencies import DependencyGraph

Namespace = dict[str, Any]
PREDEFINED = {"__name__": "__main__", "__builtins__": vars(builtins), "np": np, "bl": bl}


@dataclass
class CellResult:
    """The values that a cell assigned. ``identity`` stands for them in its dependents' keys."""

    key: object
    values: Namespace
    is_cacheable: bool
    identity: object = field(default_factory=object)


class ExecutionScope:
    """One namespace for all cells, so that a function reads its globals where it is called.

    Args:
        execute_cell: Runs the cell at an index of a graph in a namespace, showing nothing.
    """

    def __init__(self, execute_cell: Callable[[DependencyGraph, int, Namespace], object]) -> None:
        self.namespace: Namespace = {}
        self._execute_cell = execute_cell
        self._results: dict[int, CellResult] = {}

    def load_inputs(self, graph: DependencyGraph, inputs: dict[int, set[str]]) -> None:
        """Fill the namespace with ``inputs``: names, by the index of the cell that defines them."""
        self._results = {i: result for i, result in self._results.items() if result.is_cacheable}
        for index in graph.find_ancestors(inputs):
            cached = self._results.get(index)
            if cached is None or cached.key != self._make_key(graph, index):
                self.discard_results([index])
                self._copy_inputs(graph.find_inputs(index))
                self._execute_cell(graph, index, self.namespace)
                self.store_result(graph, index)
        self._copy_inputs(inputs)

    def store_result(self, graph: DependencyGraph, index: int) -> None:
        """Cache what the cell at ``index`` has just assigned in the namespace."""
        symbols = graph.get_symbols(index)
        names = self.namespace.keys() - {"__builtins__"}
        names = names if symbols.has_star_import else names & symbols.outputs
        values = {name: self.namespace[name] for name in sorted(names)}
        is_complete = symbols.assigned - symbols.inputs <= names  # an import may fail only once
        is_cacheable = is_complete and compute_checksum(values) is not None
        self._results[index] = CellResult(self._make_key(graph, index), values, is_cacheable)

    def discard_results(self, indices: Iterable[int]) -> None:
        """Remove the cells at ``indices`` from the cache."""
        for index in indices:
            self._results.pop(index, None)

    def replace_namespace(self, values: Namespace) -> None:
        """Make ``values`` the only globals, besides ``PREDEFINED``."""
        self.namespace.clear()
        self.namespace.update(PREDEFINED | values)

    def _make_key(self, graph: DependencyGraph, index: int) -> object:
        inputs = graph.find_inputs(index).items()
        return graph.sources[index], [(self._results[i].identity, names) for i, names in inputs]

    def _copy_inputs(self, inputs: dict[int, set[str]]) -> None:
        loaded: Namespace = {}
        for index, names in inputs.items():
            result = self._results[index]
            values = {name: value for name, value in result.values.items() if name in names}
            loaded |= copy_value(values) if result.is_cacheable else values
        self.replace_namespace(loaded)
