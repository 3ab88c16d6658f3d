"""The methods that the page's scripts call in a Pyodide worker."""

import ast
import contextlib
import functools
import io
import json
from collections.abc import Callable, Iterator
from typing import Any

from bandit_lib.plotting.layout import PlainData

from . import stubs, table_upload
from .assignment import AssignmentSession
from .charts import compute_explorer_chart
from .copying import compute_checksum, copy_value
from .dependencies import DependencyGraph
from .runner import Emit, Runner
from .scope import PREDEFINED, ExecutionScope, Namespace

MUTATION_NOTE = (
    "This cell changed {0} in place. The cells below get it unchanged, unless this cell also "
    "assigns it: {0} = {0}."
)


class DependencyError(Exception):
    """A cell that the requested one depends on has failed. The argument is its outcome."""


def open_page(program: str, emit: Emit) -> Page:
    """Install the stubs, and return the API for ``program``, the page's cells as JSON."""
    page = Page(program, emit)
    stubs.install_stub_modules(page.runner.display)
    return page


def _accept_edits(method: Callable[..., PlainData]) -> Callable[..., PlainData]:
    """Convert a call's cell id and ``edits`` to a graph and an index, and report dependencies."""

    @functools.wraps(method)
    def call_method(page: Page, cell_id: str, edits: str, *arguments: Any) -> PlainData:
        graph, index = DependencyGraph(page.cells, json.loads(edits)), page.indices[cell_id]
        try:
            outcome = method(page, graph, index, *arguments)
        except DependencyError as error:
            outcome = error.args[0]
        ancestors = graph.find_ancestors(graph.find_inputs(index))
        return outcome | {"dependencies": [page.cells[ancestor]["id"] for ancestor in ancestors]}

    return call_method


class Page:
    """Runs a page's cells, and streams their output to ``emit``.

    A method that runs user code takes a cell's id, and ``edits``: a JSON object of the current
    source of each edited cell, by id. Its result depends on no earlier call.
    """

    def __init__(self, program: str, emit: Emit) -> None:
        self.cells = json.loads(program)
        self.indices = {cell["id"]: index for index, cell in enumerate(self.cells)}
        self._emit, self._is_muted = emit, False
        self.runner = Runner(lambda *event: self._is_muted or emit(*event))
        # Unedited explorers and checkers have a scope that user code never enters.
        self._original_graph = DependencyGraph(self.cells, {})
        self._original_scope = ExecutionScope(self._execute_original)
        self._user_scope = ExecutionScope(self._execute_dependency)
        self._explorers: dict[str, tuple[Any, Namespace]] = {}
        self._edited_explorers: dict[int, tuple[list[str], Any, Namespace]] = {}
        session = AssignmentSession(self.runner)
        self.restart, self.run_cell = session.restart, session.run_cell

    def load_explorer(self, cell_id: str) -> None:
        """Evaluate and cache the unedited explorer of ``cell_id``."""
        if cell_id not in self._explorers:
            index, scope = self.indices[cell_id], self._original_scope
            scope.load_inputs(self._original_graph, self._original_graph.find_inputs(index))
            explorer = self._execute_original(self._original_graph, index, scope.namespace)
            self._explorers[cell_id] = explorer, dict(scope.namespace)

    def compute_chart(self, cell_id: str, settings: str, rough: bool = False) -> PlainData:
        """Return the ``chart`` or ``error`` of an unedited explorer at the JSON ``settings``."""
        self.load_explorer(cell_id)
        explorer, values = self._explorers[cell_id]
        self._original_scope.replace_namespace(values)
        conversions = stubs.get_conversions(explorer)
        try:
            chart = compute_explorer_chart(explorer.function, conversions, settings, rough)
            return {"chart": chart}
        except Exception as error:
            return {"error": f"{type(error).__name__}: {error}"}

    @_accept_edits
    def find_dependencies(self, graph: DependencyGraph, index: int) -> PlainData:
        """Return the ``dependencies`` of a cell, and run nothing."""
        return {}

    @_accept_edits
    def run(self, graph: DependencyGraph, index: int) -> PlainData:
        """Run a listing. ``explorer`` says whether it ended with the cell's own explorer."""
        cell, source, scope = self.cells[index], graph.sources[index], self._user_scope
        self._edited_explorers.clear()
        scope.discard_results([index])
        scope.load_inputs(graph, graph.find_inputs(index))
        # Nothing is below the last cell, so no change that it makes can be missed.
        names = set[str]() if cell is self.cells[-1] else scope.namespace.keys() - PREDEFINED.keys()
        inputs = {name: scope.namespace[name] for name in names - graph.get_symbols(index).outputs}
        checksums = {name: compute_checksum(value) for name, value in inputs.items()}
        with self.runner.capture_output(cell["id"], source) as outcome:
            value = self.runner.execute(cell["id"], source, scope.namespace)
            scope.store_result(graph, index)
            if type(value).__name__ == "Explorer":
                outcome["explorer"] = self._register_explorer(graph, index, value)
            elif value is not None:
                self.runner.display(value)
        for name in sorted(checksums):
            if "error" not in outcome and compute_checksum(inputs[name]) != checksums[name]:
                self._emit("note", MUTATION_NOTE.format(name))
        return outcome

    @_accept_edits
    def compute_edited_chart(self, graph: DependencyGraph, index: int, settings: str) -> PlainData:
        """Return the chart of an explorer as the current sources define it."""
        cell_id, scope = self.cells[index]["id"], self._user_scope
        snapshot: tuple[Any, Namespace] | None = None
        with contextlib.suppress(Exception):  # absent, or not copyable: the cell runs again
            sources, explorer, values = self._edited_explorers[index]
            if sources == graph.sources[: index + 1]:
                snapshot = copy_value((explorer, values), share_memoised=True)
        if snapshot is None:
            scope.load_inputs(graph, graph.find_inputs(index))
        with self.runner.capture_output(cell_id, graph.sources[index]) as outcome:
            if snapshot is None:
                value = self.runner.execute(cell_id, graph.sources[index], scope.namespace)
                if type(value).__name__ != "Explorer":
                    raise TypeError("the explorer's cell must end with a bl.Explorer")
                self._register_explorer(graph, index, value)
                snapshot = value, dict(scope.namespace)
                with contextlib.suppress(Exception):  # the next move then runs the cell again
                    snapshot = copy_value(snapshot, share_memoised=True)
            explorer, values = snapshot
            scope.replace_namespace(values)
            conversions = stubs.get_conversions(self._explorers[cell_id][0])
            conversions |= stubs.get_conversions(explorer)
            outcome["chart"] = compute_explorer_chart(explorer.function, conversions, settings)
        return outcome

    @_accept_edits
    def check(self, graph: DependencyGraph, index: int) -> PlainData:
        """Check the user's answer to an exercise with the unedited checker."""
        cell, source = self.cells[index], graph.sources[index]
        checker = cell["source"].rpartition("\n")[2].partition(".check(")[0]
        checker_inputs = self._original_graph.resolve_names([checker], index)
        self._original_scope.load_inputs(self._original_graph, checker_inputs)
        exercise = self._original_scope.namespace[checker]
        self._user_scope.load_inputs(graph, graph.find_inputs(index))
        with self.runner.capture_output(cell["id"], source) as outcome:
            self.runner.execute(cell["id"], source, self._user_scope.namespace)
            is_defined = exercise.name in graph.get_symbols(index).outputs
            answer = self._user_scope.namespace.get(exercise.name) if is_defined else None
            feedback = exercise.check(answer, echo=self.runner.echo)
            outcome["passed"] = feedback.passed
            self.runner.show_feedback(feedback)
        return outcome

    def save_uploaded_table(self, *arguments: Any) -> PlainData:
        """Save an uploaded file, and discard cached results, which may have read the last one."""
        self._user_scope.discard_results(range(len(self.cells)))
        self._edited_explorers.clear()
        return table_upload.save_uploaded_table(*arguments)

    def _register_explorer(self, graph: DependencyGraph, index: int, explorer: Any) -> bool:
        cell = self.cells[index]
        if not cell.get("explorer"):
            self._emit("note", "The page cannot make new controls. Call the function instead.")
            return False
        self.load_explorer(cell["id"])
        sources, values = graph.sources[: index + 1], dict(self._user_scope.namespace)
        self._edited_explorers[index] = sources, explorer, values
        original = self._explorers[cell["id"]][0]
        if stubs.describe_controls(explorer) != stubs.describe_controls(original):
            self._emit("note", "The controls stay as they are. Only a notebook can change them.")
        return True

    @contextlib.contextmanager
    def _report_running_cell(self, graph: DependencyGraph, index: int) -> Iterator[None]:
        """Emit the running cell's id, so that the page can name one that fails or times out."""
        first_line = graph.sources[index].strip().partition("\n")[0]
        is_edited = any(map(graph.is_edited, graph.find_ancestors([index])))
        cell_id = self.cells[index]["id"]
        self._emit("dependency", {"id": cell_id, "firstLine": first_line, "isEdited": is_edited})
        self._is_muted = True
        try:
            yield
        finally:
            self._is_muted = False
        self._emit("dependency", None)

    def _execute_dependency(self, graph: DependencyGraph, index: int, namespace: Namespace) -> None:
        cell_id, source = self.cells[index]["id"], graph.sources[index]
        is_finished = False
        with self._report_running_cell(graph, index):
            with self.runner.capture_output(cell_id, source) as outcome:
                self.runner.execute(cell_id, source, namespace)
                is_finished = True  # though `outcome` may hold the error of an import
            if not is_finished:
                raise DependencyError(outcome)

    def _execute_original(self, graph: DependencyGraph, index: int, namespace: Namespace) -> Any:
        """Run the book's cell without the runner's guards, and return its last value."""
        body: list[Any] = ast.parse(graph.sources[index]).body
        last = body.pop().value if isinstance(body[-1], ast.Expr) else None
        with self._report_running_cell(graph, index), contextlib.redirect_stdout(io.StringIO()):
            exec(compile(ast.Module(body, []), "<book>", "exec"), namespace)
            return last and eval(compile(ast.Expression(last), "<book>", "eval"), namespace)
