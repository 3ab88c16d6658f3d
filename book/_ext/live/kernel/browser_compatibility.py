"""Fail the build on an explorer or exercise that uses what Pyodide lacks."""

import ast
import builtins
import sys
from collections.abc import Sequence

from live.browser.dependencies import DependencyGraph

AVAILABLE_PACKAGES = {"numpy", "bandit_lib", "ipywidgets", "IPython", *sys.stdlib_module_names}
# Missing from Pyodide, or of no use without files, processes, threads and a network.
UNAVAILABLE_MODULES = {
    *("bandit_lib.plotting.drawing", "numpy.f2py"),
    *("dbm", "ftplib", "http", "imaplib", "multiprocessing", "pdb", "smtplib", "xmlrpc"),
    *("concurrent", "curses", "glob", "os", "pathlib", "posix", "shutil", "socket", "ssl"),
    *("subprocess", "tempfile", "threading", "tkinter", "turtle", "urllib", "webbrowser"),
}
UNAVAILABLE_BUILTINS = {"open", "input", "get_ipython"}
UNAVAILABLE_ATTRIBUTES = {"loadtxt", "genfromtxt", "fromfile"}


class BrowserCompatibilityError(Exception):
    """An explorer or exercise uses a module, function or name that the browser lacks."""


def validate_browser_compatibility(sources: Sequence[str]) -> None:
    """Raise ``BrowserCompatibilityError`` if the last of ``sources`` or a dependency cannot run."""
    cells = [{"id": index, "source": source} for index, source in enumerate(sources)]
    graph, last_index = DependencyGraph(cells, {}), len(cells) - 1
    outputs = (graph.get_symbols(index).outputs for index in range(len(cells)))
    defined_names = set(vars(builtins)).union(*outputs)
    for index in reversed(graph.find_ancestors([last_index])):
        symbols = graph.get_symbols(index)
        problems = [
            *_find_unavailable_features(sources[index]),
            *(f"the browser cannot run `{name}`" for name in symbols.inputs & UNAVAILABLE_BUILTINS),
            *(f"`{name}` is not defined yet" for name in symbols.deferred - defined_names),
        ]
        if problems:
            first_line = sources[index].strip().partition("\n")[0]
            prefix = f"it needs the cell that starts `{first_line}`: " if index < last_index else ""
            raise BrowserCompatibilityError(prefix + problems[0])


def _find_unavailable_features(source: str) -> list[str]:
    modules, problems = [], []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(aliases):
                modules += [alias.name for alias in aliases]
            case ast.ImportFrom(str(module)):
                modules.append(module)
            case ast.Attribute(attr=name) if name in UNAVAILABLE_ATTRIBUTES:
                problems.append(f"the browser cannot run `{name}`")
    for module in modules:
        parts = module.split(".")
        parents = {".".join(parts[:length]) for length in (1, 2, 3)}
        if parts[0] not in AVAILABLE_PACKAGES or parents & UNAVAILABLE_MODULES:
            problems.append(f"the browser does not have {module}")
    return problems
