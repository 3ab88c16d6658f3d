"""Helpers for the packaging and installation tests."""

import json
import os
import subprocess
import sys

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tools import ROOT

FORK_URL = "https://github.com/owner/fork"


def run_command(*command, cwd, **environment):
    """Run ``command`` in ``cwd``, assert that it exits with 0, and return its stdout."""
    process = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert process.returncode == 0, (
        f"{command} failed:\n{process.stdout[-6000:]}\n{process.stderr[-6000:]}"
    )
    return process.stdout


def run_uv(*arguments, cwd):
    return run_command(sys.executable, "-m", "uv", *arguments, cwd=cwd)


def read_pinned_versions(path):
    """Return the versions that the requirements file ``path`` pins on this platform, by package."""
    requirements = [
        Requirement(line) for line in path.read_text().splitlines() if line[:1].isalnum()
    ]
    applicable = [line for line in requirements if not line.marker or line.marker.evaluate()]
    return {
        canonicalize_name(line.name): str(line.specifier).removeprefix("==") for line in applicable
    }


def get_installed_versions(python):
    """Return the versions installed for the interpreter ``python``, by package."""
    packages = json.loads(run_uv("pip", "list", "--format=json", f"--python={python}", cwd=ROOT))
    return {canonicalize_name(package["name"]): package["version"] for package in packages}
