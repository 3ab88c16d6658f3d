"""Runs inside a chapter's kernel, and records each cell that mutates an earlier cell's value.

The page passes copies between cells, so later cells would miss a change that a notebook shows.
"""

import sys
from pathlib import Path

from IPython import get_ipython

sys.path.append(str(Path(__file__).parents[2] / "book" / "_ext"))

from live.browser.copying import compute_checksum
from live.browser.dependencies import DependencyGraph


def install():
    shell, cells, checksums = get_ipython(), [], {}
    mutations = shell.user_ns["__mutations__"] = []

    def record_inputs(info):
        cells.append({"id": len(cells), "source": info.raw_cell})
        graph, index = DependencyGraph(cells, {}), len(cells) - 1
        names = set().union(*graph.find_inputs(index).values()) - graph.get_symbols(index).outputs
        checksums.clear()
        if not info.raw_cell.startswith("# Checks of every number"):  # the page never runs it
            checksums.update({name: compute_checksum(shell.user_ns.get(name)) for name in names})

    def compare_inputs(_):
        for name, checksum in checksums.items():
            if compute_checksum(shell.user_ns.get(name)) != checksum:
                mutations.append((name, cells[-1]["source"].partition("\n")[0]))

    shell.events.register("pre_run_cell", record_inputs)
    shell.events.register("post_run_cell", compare_inputs)
