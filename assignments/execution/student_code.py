"""Run a student's cells as Jupyter does, and protect each answer from later cells."""

import ast
import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Any

from ..interpreter.execution import run_cell


def _find_bound_names(node: ast.AST) -> set[str]:
    """Return the global names that ``node`` assigns or mutates."""
    match node:
        case (
            ast.FunctionDef(name=name)
            | ast.ClassDef(name=name)
            | ast.Name(id=name, ctx=ast.Store())
            | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
            | ast.Attribute(value=ast.Name(id=name), attr="append" | "extend")
        ):
            return {name}
        case ast.alias(name=name, asname=alias):
            return {alias or name.partition(".")[0]}
    return {name for child in ast.iter_child_nodes(node) for name in _find_bound_names(child)}


def _find_used_names(node: ast.AST) -> set[str]:
    """Return the global names that ``node`` reads, when it runs or when it is called."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    names = {name for child in ast.iter_child_nodes(node) for name in _find_used_names(child)}
    if isinstance(node, ast.FunctionDef):
        for descendant in ast.walk(node):
            match descendant:
                case ast.arg(arg=local_name) | ast.Name(id=local_name, ctx=ast.Store()):
                    names.discard(local_name)
    return names


class StudentCode:
    """A notebook's ``namespace``, with a snapshot from the definition of each of ``answers``.

    Attributes:
        missing_packages: For each name that depends on an uninstalled package, that package.
        defining_cells: For each answer, the numbers of the cells that defined it.
    """

    def __init__(self, namespace: dict[str, Any], answers: list[str]) -> None:
        self.namespace = namespace
        self.missing_packages: dict[str, str] = {}
        self.defining_cells: dict[str, list[int]] = {name: [] for name in answers}
        self._snapshots: dict[str, dict[str, Any]] = {}

    def run_cell(
        self, number: int, source: str, begin_step: Callable[..., bool], *, is_unedited: bool
    ) -> list[BaseException]:
        """Run ``source`` as cell ``number``, and return the exceptions that it raised.

        ``begin_step(number, line, column)`` precedes each statement, and returns whether to run it.
        Line 0 stands for the parsing of the cell.
        """
        if not begin_step(number, 0, 0):
            return []
        old_values = {name: self.namespace.get(name) for name in self.defining_cells}
        # A new stream for each cell, because the cell may close it.
        null_stream = open(os.devnull, "w")  # noqa: SIM115
        try:
            with contextlib.redirect_stdout(null_stream), contextlib.redirect_stderr(null_stream):
                result = run_cell(
                    source,
                    f"<cell {number}>",
                    self.namespace,
                    should_run=lambda node: begin_step(number, node.lineno, node.col_offset),
                )
        except (SyntaxError, ValueError, RecursionError) as parse_error:
            return [parse_error]
        for statement, error in result.statements:
            if isinstance(error, MemoryError):
                begin_step(number, statement.lineno, statement.col_offset)  # so that it is blamed
                raise error
            self._track_missing_packages(statement, error)
        for name, old_value in old_values.items():
            value = self.namespace.get(name)
            if value is old_value:
                continue
            if is_unedited:
                if self.defining_cells[name]:  # starter code below an answer in a new cell
                    self.namespace[name] = old_value
            elif self._is_new_answer(name, value):
                self.defining_cells[name].append(number)
                self._snapshots[name] = dict(self.namespace)
        return result.errors

    def _track_missing_packages(self, statement: ast.stmt, error: BaseException | None) -> None:
        used_names, missing = _find_used_names(statement), self.missing_packages
        packages = [missing[name] for name in sorted(used_names) if name in missing]
        if isinstance(error, ModuleNotFoundError) and error.name:
            packages = [error.name.partition(".")[0]]
        for name in _find_bound_names(statement):
            if packages:
                missing[name] = packages[0]
            elif error is None and name not in used_names:
                missing.pop(name, None)

    def _is_new_answer(self, name: str, value: Any) -> bool:
        """Return False for a reuse of ``name``, as in ``average = average(rewards)``."""
        previous = self._snapshots.get(name, {}).get(name)
        return value is not None and (callable(value) or not callable(previous))

    @contextlib.contextmanager
    def use_snapshot(self, answers: list[str]) -> Iterator[None]:
        """Use the globals from just after the last definition of ``answers``, if there is one."""
        defined_answers = [name for name in answers if name in self._snapshots]
        if not defined_answers:
            yield
            return
        last_answer = max(defined_answers, key=lambda name: self.defining_cells[name][-1])
        final_namespace = dict(self.namespace)
        self._replace_namespace(self._snapshots[last_answer])
        yield
        self._replace_namespace(final_namespace)

    def _replace_namespace(self, namespace: dict[str, Any]) -> None:
        # In place, because this dictionary is the globals of the student's functions.
        self.namespace.clear()
        self.namespace.update(namespace)
