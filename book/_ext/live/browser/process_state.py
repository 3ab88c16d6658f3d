"""Undo changes that user code makes to the interpreter, so that they cannot affect a later run."""

import builtins
import contextlib
import decimal
import importlib
import os
import random
import re
import sys
import warnings
from collections.abc import Iterator
from types import ModuleType

import numpy as np


@contextlib.contextmanager
def restore_modules(source: str) -> Iterator[None]:
    """Undo assignments such as ``np.mean = (values)``, also to modules that ``source`` imports."""
    for name in sys.stdlib_module_names & {*re.findall(r"\bimport (\w+)", source)}:
        with contextlib.suppress(ImportError):  # the reader's own import will report it
            importlib.import_module(name)
    saved_modules = [
        (vars(module), dict(vars(module)))
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType and "._" not in f".{name}"
    ]
    saved_classes = [
        (value, dict(vars(value)))
        for attributes, _ in saved_modules
        if attributes.get("__name__", "").startswith("bandit_lib")
        for value in attributes.values()
        if isinstance(value, type) and value.__module__ == attributes["__name__"]
    ]
    try:
        yield
    finally:
        for attributes, snapshot in saved_modules:
            attributes.update(snapshot)
        for class_, snapshot in saved_classes:
            for name in vars(class_).keys() - snapshot.keys():
                delattr(class_, name)
            for name, value in snapshot.items():
                if vars(class_).get(name) is not value:
                    setattr(class_, name, value)


@contextlib.contextmanager
def restore_settings() -> Iterator[None]:
    """Restore process-wide settings, and reseed the global generators from entropy."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.chdir("."))
        stack.enter_context(warnings.catch_warnings())
        stack.callback(decimal.setcontext, decimal.getcontext().copy())
        stack.callback(np.seterr, **np.geterr())
        stack.callback(np.set_printoptions, **np.get_printoptions())
        stack.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        stack.callback(sys.settrace, sys.gettrace())
        stack.callback(random.seed)
        stack.callback(np.random.seed)
        path, environment, builtin_names = list(sys.path), dict(os.environ), set(vars(builtins))
        directory, module_names = os.getcwd(), set(sys.modules)
        try:
            yield
        finally:
            sys.path[:] = path
            os.environ.clear()
            os.environ.update(environment)
            for name in vars(builtins).keys() - builtin_names:
                delattr(builtins, name)
            for name in sys.modules.keys() - module_names:  # the reader may rewrite such a file
                if os.path.dirname(getattr(sys.modules[name], "__file__", "") or "") == directory:
                    del sys.modules[name]
            if logging := sys.modules.get("logging"):  # its handlers hold this run's stderr
                logging.root.handlers.clear()
                logging.root.setLevel(logging.WARNING)
