"""Pytest plugin: append a cell to each chapter under nbval, to drive controls and exercises."""

from collections import defaultdict
from pathlib import Path

import nbformat
import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

TESTS_DIRECTORY = Path(__file__).parent
DRIVER_SCRIPT = TESTS_DIRECTORY / "book" / "drive_notebook.py"
MUTATION_GUARD_SCRIPT = TESTS_DIRECTORY / "book" / "mutation_guard.py"


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if isinstance(collector, IPyNbFile) and collector.path.parent.name == "book" and report.result:
        source = (
            "import runpy, warnings\n"
            "warnings.simplefilter('error', RuntimeWarning)\n"
            f"runpy.run_path({str(DRIVER_SCRIPT)!r})['main']({str(collector.path)!r}, globals())"
        )
        first_cell, last_cell = report.result[0], report.result[-1]
        first_cell.cell.source += (
            f"\n__import__('runpy').run_path({str(MUTATION_GUARD_SCRIPT)!r})['install']()"
        )
        report.result.append(
            IPyNbCell.from_parent(
                collector,
                name="controls and exercises",
                cell_num=last_cell.cell_num + 1,
                cell=nbformat.v4.new_code_cell(source),
                options=defaultdict(bool),
            )
        )
    return report
