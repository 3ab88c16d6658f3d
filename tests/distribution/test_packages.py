"""The declared dependencies and the lock files."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions, requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.distribution.support import read_pinned_versions
from tools import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
DEPENDENCIES = PYPROJECT["project"]["dependencies"]
LOCK_FILES = [ROOT / "requirements.txt", ROOT / ".binder" / "requirements.txt"]


def resolve_dependencies(lines):
    """Return the names of the requirements in ``lines`` and of their transitive dependencies."""
    visited, pending = set(), [(line, "") for line in lines]
    while pending:
        line, extra = pending.pop()
        requirement = Requirement(line)
        if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
            name = canonicalize_name(requirement.name)
            for node in {(name, option) for option in ("", *requirement.extras)} - visited:
                visited.add(node)
                pending += [(dependency, node[1]) for dependency in requires(name) or []]
    return {name for name, _ in visited}


def test_binder_pins_student_dependencies_at_tested_versions():
    test_pins, binder_pins = map(read_pinned_versions, LOCK_FILES)
    required_names = resolve_dependencies(DEPENDENCIES + PYPROJECT["dependency-groups"]["student"])
    assert binder_pins == {name: test_pins[name] for name in required_names}, "run `make lock`"
    assert "jupyterlab-myst" in binder_pins
    assert not {"sphinx", "pytest", "nbval", "playwright", "ruff", "nono-py"} & set(binder_pins)


@pytest.mark.parametrize("lock", LOCK_FILES, ids=["tests", "binder"])
def test_lock_file_has_only_exact_versions(lock):
    for line in lock.read_text().splitlines():
        assert re.fullmatch(r"#[^/]*|[\w.-]+==[\w.]+( ; [^/]+)?", line)


def test_declared_dependencies_match_imports():
    modules = set()
    for path in (ROOT / "bandit_lib").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.partition(".")[0])
    modules.discard("bandit_lib")
    distributions = packages_distributions()
    imported = {
        canonicalize_name(distributions[name][0]) for name in modules - sys.stdlib_module_names
    }
    assert {Requirement(line).name for line in DEPENDENCIES} <= imported
    assert imported <= resolve_dependencies(DEPENDENCIES)


def test_no_command_installs_library_by_bare_name():
    bare_install_pattern = re.compile(
        r"(?:pip3? install|uv add)\s+(?:[\w=.-]+ )*[\"']?bandit[-_]lib(?![\w-])"
    )
    assert bare_install_pattern.search("%pip install -q numpy " + "bandit_lib")
    directories = [ROOT / name for name in ("book", "docs", "assignments", "bandit_lib")]
    files = [
        ROOT / "README.md",
        *(path for directory in directories for path in directory.rglob("*")),
    ]
    text_files = [path for path in files if path.suffix in (".md", ".ipynb", ".py")]
    assert [path for path in text_files if bare_install_pattern.search(path.read_text())] == []
