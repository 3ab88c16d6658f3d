"""`make rehearse-binder`: Binder's install steps, replayed without Docker on the last commit."""

import os
import re
import sys
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import nbformat
import pytest

from tests.distribution.lab import serve_jupyterlab
from tests.distribution.support import get_installed_versions, run_command, run_uv
from tools import ROOT


@pytest.fixture(scope="module")
def binder(tmp_path_factory):
    directory = tmp_path_factory.mktemp("binder")
    clone, prefix = directory / "clone", directory / "environment"
    run_command("git", "clone", "--quiet", ROOT, clone, cwd=directory)
    options = ["--no-build", "--no-run", "--user-name=jovyan", "--user-id=1000"]
    dockerfile = run_command(sys.executable, "-m", "repo2docker", *options, ".", cwd=clone)

    # Before the repository's own steps, the image holds a conda environment with Python and pip.
    # A virtual environment of the same Python replaces it here.
    version = ".".join(re.findall(r"environment-2epy-2d(\d+)-2e(\d+)", dockerfile)[0])
    run_uv("venv", "--seed", f"--python={version}", prefix, cwd=directory)
    repository_section = dockerfile[dockerfile.index(" src/") :].replace("\\\n", "")
    steps = re.findall(r"^RUN (.*)", repository_section, re.MULTILINE)
    for step in steps:
        print(f"\nRUN {step}")
        run_command(
            *("bash", "-c", step),
            cwd=clone,
            PATH=f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
            KERNEL_PYTHON_PREFIX=str(prefix),
            NB_PYTHON_PREFIX=str(prefix),
        )
    return SimpleNamespace(clone=clone, prefix=prefix, python=prefix / "bin" / "python")


def test_python_and_packages_match_pins(binder):
    runtime = (binder.clone / ".binder" / "runtime.txt").read_text().strip()
    version = run_command(binder.python, "--version", cwd=binder.clone)
    assert version.startswith(runtime.replace("python-", "Python ") + ".")
    run_command(binder.python, "-m", "pip", "check", cwd=binder.clone)
    pins = (binder.clone / "requirements.txt").read_text().split()
    versions = get_installed_versions(binder.python)
    for name in versions.keys() - {"bandit-lib", "pip", "setuptools", "wheel"}:
        assert f"{name}=={versions[name]}" in pins


def test_clone_contains_no_assignment_solutions(binder):
    files = [*binder.clone.rglob("*.ipynb"), *binder.clone.rglob("*.zip")]
    assert files and all(path.is_relative_to(binder.clone / "book") for path in files)


def test_jupyterlab_starts_with_extensions_and_settings(binder, tmp_path):
    opener = build_opener(ProxyHandler({}))
    with serve_jupyterlab(tmp_path, binder.python, config_directory=tmp_path / "none") as (
        base_url,
        token,
    ):
        page, style, settings = (
            opener.open(f"{base_url}{path}?token={token}").read().decode()
            for path in ("lab", "custom/custom.css", "lab/api/settings")
        )
    assert '"jupyterlab-myst"' in page
    assert '"@jupyter-widgets/jupyterlab-manager"' in page
    assert "custom/custom.css" in page
    assert "myst-exercise" in style
    assert '{"markdown": "Markdown Preview"}' in settings


def test_every_notebook_runs_under_nbval(binder):
    # nbval stays outside, so that the kernel has only what a student has.
    book_directory, kernel_options = binder.clone / "book", ["--sys-prefix", "--name=binder"]
    run_command(binder.python, "-m", "ipykernel", "install", *kernel_options, cwd=book_directory)
    notebooks = sorted(book_directory.rglob("*.ipynb"))
    assert {path.parent.name for path in notebooks} == {"book", "assignments"}
    assertion_cell = nbformat.v4.new_code_cell(
        "import os, sys, bandit_lib\n"
        f"assert os.path.samefile(sys.prefix, {str(binder.prefix)!r})\n"
        f"assert os.path.samefile(bandit_lib.__path__[0], {str(binder.clone / 'bandit_lib')!r})"
    )
    notebooks.append(book_directory / "right_kernel_and_editable_library.ipynb")
    nbformat.write(nbformat.v4.new_notebook(cells=[assertion_cell]), notebooks[-1])
    report = run_command(
        *(sys.executable, "-m", "pytest", "-q", "-o", "addopts=", "-p", "tests.notebook_plugin"),
        *("--nbval-lax", "--nbval-kernel-name=binder", "--nbval-cell-timeout=120"),
        *("-n", "2", "--dist=loadfile", *notebooks),
        cwd=binder.clone,
        JUPYTER_PATH=str(binder.prefix / "share" / "jupyter"),
    )
    print(f"\n{len(notebooks) - 1} notebooks: {report.splitlines()[-1]}")
