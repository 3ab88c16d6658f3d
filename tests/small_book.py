"""Build a minimal book from a test's pages, with the project's configuration."""

import subprocess
import sys
from pathlib import Path

import yaml

from tools import ROOT


def load_config(project_directory=ROOT):
    """Return `_config.yml`, with its local extensions resolved against ``project_directory``."""
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
    extensions = config["sphinx"]["local_extensions"]
    extensions.update({name: str(project_directory / path) for name, path in extensions.items()})
    return config


def build_book(directory, root, *options, config=None, **toc_entries):
    """Run `jupyter-book build` in ``directory``, and return the completed process.

    ``root`` is the first page, ``options`` are command-line options, ``config`` replaces the
    project's configuration, and ``toc_entries`` are the ``chapters`` or ``parts`` of `_toc.yml`.
    """
    toc = {"format": "jb-book", "root": root} | toc_entries
    for name, value in {"_config.yml": config or load_config(), "_toc.yml": toc}.items():
        (directory / name).write_text(yaml.safe_dump(value))
    command = [Path(sys.executable).with_name("jupyter-book"), "build", ".", "--warningiserror"]
    return subprocess.run([*command, *options], cwd=directory, capture_output=True, text=True)
