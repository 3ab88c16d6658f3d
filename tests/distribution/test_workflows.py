"""The GitHub workflows agree with the repository. actionlint, in `.ci/run`, checks syntax."""

import json
import re
import tomllib

import yaml

from tools import ROOT
from tools.browsing import SITE_DIRECTORY

# Not the usual loader, which reads the key "on" as True.
TEST_WORKFLOW, PUBLISH_WORKFLOW = (
    yaml.load((ROOT / ".github" / "workflows" / name).read_text(), yaml.BaseLoader)
    for name in ("test.yml", "publish.yml")
)


def get_make_targets(job):
    commands = [step["run"].split() for step in job["steps"] if "run" in step]
    return {target for command in commands if command[0] == "make" for target in command[1:]}


def test_workflow_targets_are_run_by_local_ci():
    commands = re.findall(r"^make (.+)", (ROOT / ".ci" / "run").read_text(), re.MULTILINE)
    local_targets = {"book", *" ".join(commands).split()}  # `make test` makes the book
    makefile_targets = set(re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    workflow_targets = get_make_targets(TEST_WORKFLOW["jobs"]["test"]) | get_make_targets(
        PUBLISH_WORKFLOW["jobs"]["build"]
    )
    assert (
        {"test", "ALL=1", "book", "rehearse-binder", "rehearse-install"}
        <= workflow_targets
        <= local_targets
    )
    assert local_targets - {"ALL=1"} <= makefile_targets


def test_test_workflow_runs_monthly():
    (schedule,) = TEST_WORKFLOW["on"]["schedule"]
    assert re.fullmatch(r"\d+ \d+ \d+ \* \*", schedule["cron"])


def test_python_and_node_versions_are_consistent():
    python_version = (ROOT / ".python-version").read_text().strip()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == f">={python_version}"
    assert (ROOT / ".binder" / "runtime.txt").read_text().strip() == f"python-{python_version}"
    node_range = json.loads((ROOT / "book/_ext/live/package.json").read_text())["engines"]["node"]
    node_version = node_range.removeprefix(">=")
    for job in TEST_WORKFLOW["jobs"]["test"], PUBLISH_WORKFLOW["jobs"]["build"]:
        inputs = {
            key: value for step in job["steps"] for key, value in step.get("with", {}).items()
        }
        assert inputs["python-version-file"] == ".python-version"
        assert inputs["node-version"] == node_version
    readme = (ROOT / "README.md").read_text()
    assert f"Python {python_version} or later" in readme and f"Node.js {node_version}" in readme


def test_only_deploy_job_has_write_permissions():
    build, deploy = PUBLISH_WORKFLOW["jobs"]["build"], PUBLISH_WORKFLOW["jobs"]["deploy"]
    assert ROOT / build["steps"][-1]["with"]["path"] == SITE_DIRECTORY
    assert TEST_WORKFLOW["permissions"] == PUBLISH_WORKFLOW["permissions"] == {"contents": "read"}
    assert "permissions" not in TEST_WORKFLOW["jobs"]["test"]
    assert set(build["permissions"].values()) == {"read"}
    assert deploy["permissions"] == {"pages": "write", "id-token": "write"}
