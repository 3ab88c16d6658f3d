"""The page's Python, under Node.js."""

import json
import subprocess
from pathlib import Path

import pytest

from live.sphinx import packages


@pytest.fixture(scope="session")
def run_in_pyodide(site, tmp_path_factory):  # the build fetches Pyodide and numpy
    """Return a function that runs ``{key: requests}``, and returns ``{key: outcomes}``."""

    def run_groups(groups):
        output_path = tmp_path_factory.mktemp("pyodide") / "outcomes.json"
        script, pyodide = Path(__file__).with_name("pyodide.mjs"), packages.install_node_modules()
        command = [
            script,
            pyodide / "pyodide",
            packages.download_numpy_wheel(),
            packages.ROOT,
            output_path,
        ]
        requests = json.dumps([request for group in groups.values() for request in group])
        process = subprocess.run(
            ["node", *command], input=requests, capture_output=True, text=True, timeout=1200
        )
        assert process.returncode == 0, process.stderr[-3000:]
        outcomes = iter(json.loads(output_path.read_text("utf-8")))
        return {key: [next(outcomes) for _ in group] for key, group in groups.items()}

    return run_groups
