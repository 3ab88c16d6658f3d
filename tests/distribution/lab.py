"""Start a real JupyterLab on loopback, configured as for `make lab` and Binder."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from tools import ROOT

IS_KERNEL_IDLE_SCRIPT = (
    "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
)
OPEN_DOCUMENT_SCRIPT = (
    "path => jupyterapp.commands.execute('docmanager:open', {path}).then(() => {})"
)


@contextmanager
def serve_jupyterlab(
    directory, python=sys.executable, config_directory=ROOT / ".binder" / "jupyter"
):
    """Serve a copy of the chapters from ``directory``/root. Yield the base URL and the token."""
    shutil.copytree(
        ROOT / "book", directory / "root" / "book", ignore=shutil.ignore_patterns("_ext")
    )
    token = secrets.token_hex()
    environment = {
        f"JUPYTER_{kind}_DIR": str(directory / kind) for kind in ("CONFIG", "DATA", "RUNTIME")
    }
    environment |= {
        "IPYTHONDIR": str(directory / "ipython"),
        "JUPYTER_CONFIG_PATH": str(config_directory),
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    log_path = directory / "lab.log"
    with log_path.open("w") as log_file:
        server = subprocess.Popen(
            [python, "-m", "jupyterlab", *options],
            cwd=directory / "root",
            env=os.environ | environment | {"JUPYTER_TOKEN": token},
            stdout=log_file,
            stderr=log_file,
        )
    try:
        while "is running at" not in log_path.read_text():
            assert server.poll() is None, log_path.read_text()
            time.sleep(0.1)
        server_info = json.loads(next((directory / "RUNTIME").glob("jpserver-*.json")).read_text())
        yield server_info["url"], token
    finally:
        server.terminate()
        server.wait()


def open_notebook(page, token, path):
    page.goto(f"lab/tree/{path}?token={token}&reset")
    page.wait_for_function(IS_KERNEL_IDLE_SCRIPT)


def switch_notebook(page, path):
    """Open a notebook in front of the others, and return its panel."""
    # They stay open: jupyterlab-myst raises if a cell is closed while it is still being rendered.
    page.evaluate(OPEN_DOCUMENT_SCRIPT, path)
    page.wait_for_function(IS_KERNEL_IDLE_SCRIPT)
    return page.locator("#" + page.evaluate("jupyterapp.shell.currentWidget.id"))


def run_all(page):
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
    expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=60_000)
