"""Find, from source text alone, which cells define the names that a cell reads."""

import ast
import functools
import re
import symtable
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from assignments.interpreter.magics import parse_cell

DEFINITION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class Symbols:
    """The global names of one cell."""

    inputs: set[str] = field(default_factory=set)  # may be read before the cell assigns them
    outputs: set[str] = field(default_factory=set)  # may be assigned or deleted
    assigned: set[str] = field(default_factory=set)  # the outputs that every path assigns
    deferred: set[str] = field(default_factory=set)  # read by its functions, wherever called
    has_star_import: bool = False


@functools.lru_cache(256)
def analyse_source(source: str) -> Symbols:
    """Return the global names of a cell. Raises ``SyntaxError`` if ``source`` is invalid."""
    symbols = Symbols()
    _analyse_block(parse_cell(source).body, symbols, symbols.assigned)
    return symbols


def _analyse_block(block: list[ast.stmt], symbols: Symbols, assigned: set[str]) -> None:
    """Add statements to ``symbols`` in order, since a symbol table has no order of its own."""
    for statement in block:
        header = _HeaderExtractor()
        text = re.sub(r"\b(await|async) ", "", ast.unparse(header.visit(statement)))
        table = symtable.symtable(text, "<cell>", "exec")
        stores = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_local()}
        reads = header.updated | _collect_reads(table, symbols, is_deferred=False)
        if isinstance(statement, DEFINITION_NODES) and statement.name in symbols.deferred:
            reads.discard(statement.name)  # recursion needs no earlier definition
        symbols.inputs |= reads - assigned
        symbols.outputs |= stores | header.updated
        symbols.has_star_import |= header.has_star_import
        for body in header.blocks:
            _analyse_block(body, symbols, assigned | stores)
        if not header.is_conditional:
            assigned |= stores


def _collect_reads(table: symtable.SymbolTable, symbols: Symbols, is_deferred: bool) -> set[str]:
    """Return the globals that a scope and its children read, and record the deferred ones."""
    reads = set()
    for symbol in table.get_symbols():
        if symbol.is_declared_global() and symbol.is_assigned():
            symbols.outputs.add(symbol.get_name())
        # A class body falls back on the globals for its own names too.
        is_global = symbol.is_global() or table.get_type() == "class"
        if symbol.is_declared_global() or (is_global and symbol.is_referenced()):
            reads.add(symbol.get_name())
    if is_deferred:
        symbols.deferred |= reads
    for child in table.get_children():
        is_function = child.get_type() == "function" and child.get_name() != "genexpr"
        reads |= _collect_reads(child, symbols, is_deferred or is_function)
    return reads


class _HeaderExtractor(ast.NodeTransformer):
    """Detaches a statement's nested blocks, and records what ``symtable`` does not report."""

    def __init__(self) -> None:
        self.blocks: list[list[ast.stmt]] = []
        self.updated: set[str] = set()  # x, in `x += 1`, `del x`, `x[0] = 1` and `x.a = 1`
        self.has_star_import = self.is_conditional = False

    def visit(self, node: Any) -> Any:
        match node:
            case _ if isinstance(node, (*DEFINITION_NODES, ast.Lambda)):
                return node
            # symtable merges the variables of these comprehensions into the enclosing scope.
            case ast.ListComp(element, loops) | ast.SetComp(element, loops):
                node = ast.GeneratorExp(element, loops)
            case ast.DictComp(key, value, loops):
                node = ast.GeneratorExp(ast.Tuple([key, value]), loops)
            case ast.AugAssign(target):
                self._record_update(target)
            case ast.Name(ctx=ast.Del()):
                self._record_update(node)
            case ast.Subscript() | ast.Attribute() if not isinstance(node.ctx, ast.Load):
                self._record_update(node)
            case ast.alias("*"):
                self.has_star_import = True
            case ast.NamedExpr() | ast.AnnAssign(value=None):
                self.is_conditional = True
        for name in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, name, None), list) and block:
                self.blocks.append(block)
                self.is_conditional = True
                setattr(node, name, [ast.Pass()])
        return self.generic_visit(node)

    def _record_update(self, target: ast.expr) -> None:
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
        if isinstance(target, ast.Name):
            self.updated.add(target.id)


class DependencyGraph:
    """Resolves names to the cells above that define them.

    Args:
        cells: The page's cells in order, each with its ``id`` and original ``source``.
        edits: The current source by cell id, where it differs from the original.
    """

    def __init__(self, cells: Sequence[dict[str, Any]], edits: dict[str, str]) -> None:
        self.cells = cells
        self.sources = [
            edits.get(cell["id"], cell.get("starter", cell["source"])) for cell in cells
        ]
        self._inputs: dict[int, dict[int, set[str]]] = {}
        self._symbols: dict[int, Symbols] = {}
        self._edits = edits

    def is_edited(self, index: int) -> bool:
        """Return whether the cell at ``index`` differs from the book's."""
        return self.cells[index]["id"] in self._edits

    def get_symbols(self, index: int) -> Symbols:
        """Return a cell's names. Invalid source has the original's outputs, so its users fail."""
        if index not in self._symbols:
            try:
                self._symbols[index] = analyse_source(self.sources[index])
            except SyntaxError, ValueError, RecursionError, MemoryError:
                outputs = analyse_source(self.cells[index]["source"]).outputs
                self._symbols[index] = Symbols(outputs=outputs, assigned=outputs)
        return self._symbols[index]

    def find_inputs(self, index: int) -> dict[int, set[str]]:
        """Return the names that the cell at ``index`` needs, by the index of the defining cell."""
        if index not in self._inputs:
            self._inputs[index] = self.resolve_names(self.get_symbols(index).inputs, index)
        return self._inputs[index]

    def find_ancestors(self, indices: Iterable[int]) -> list[int]:
        """Return ``indices`` and all the cells that they depend on, in page order."""
        ancestors = set(indices)
        for index in range(max(ancestors, default=-1), -1, -1):
            if index in ancestors:
                ancestors.update(self.find_inputs(index))
        return sorted(ancestors)

    def resolve_names(self, names: Iterable[str], index: int) -> dict[int, set[str]]:
        """Group ``names`` by the cells above ``index`` that define them.

        A function reads its globals where it is called, so the result includes the globals of
        every function that those cells' values can hold.
        """
        providers: dict[int, set[str]] = {}
        pending, seen = set(names), set[str]()
        while pending:
            seen.add(name := pending.pop())
            for provider in self._find_providers(name, index):
                if provider not in providers:
                    for ancestor in self.find_ancestors([provider]):
                        pending |= self.get_symbols(ancestor).deferred - seen
                providers.setdefault(provider, set()).add(name)
        return dict(sorted(providers.items()))

    def _find_providers(self, name: str, index: int) -> Iterable[int]:
        """Yield the cells above ``index`` that may assign ``name``, up to one that must."""
        for candidate in reversed(range(index)):
            cell = self.cells[candidate]
            # The build lists the original's outputs, so that most cells are never parsed here.
            may_assign = self.is_edited(candidate) or name in cell.get("outputs", [name])
            if cell.get("private") or not may_assign:
                continue
            symbols = self.get_symbols(candidate)
            if name in symbols.outputs or symbols.has_star_import:
                yield candidate
            if name in symbols.outputs and (name in symbols.assigned or name in symbols.inputs):
                return
