"""The functions that translated magics call."""

import io
import os
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_start_times: dict[int, float] = {}  # by line number


def start_timer(line: int) -> None:
    """Start the timer of the ``%time`` at a line number."""
    _start_times[line] = time.perf_counter()


def stop_timer[T](line: int, value: T) -> T:
    """Print the time since ``start_timer(line)``, and return ``value``."""
    print(f"Wall time: {1000 * (time.perf_counter() - _start_times[line]):,.1f} ms")
    return value


def time_once(function: Callable[[], object], returns_result: bool) -> SimpleNamespace | None:
    """Time one call. With repeats, side effects would depend on the machine's speed."""
    start = time.perf_counter()
    function()
    seconds = time.perf_counter() - start
    print(f"Wall time: {1000 * seconds:,.1f} ms for one run. Only Jupyter repeats it.")
    result = SimpleNamespace(average=seconds, best=seconds, worst=seconds, stdev=0.0)
    return result if returns_result else None


class CapturedOutput:
    """What a cell under ``%%capture`` printed."""

    def __init__(self) -> None:
        self.streams = io.StringIO(), io.StringIO()

    stdout = property(lambda self: self.streams[0].getvalue())
    stderr = property(lambda self: self.streams[1].getvalue())

    def show(self) -> None:
        """Print the captured text."""
        print(self.stdout + self.stderr, end="")

    __call__ = show


def start_capture() -> CapturedOutput:
    """Redirect the standard streams. ``run_cell`` restores them at the end of the cell."""
    captured = CapturedOutput()
    sys.stdout, sys.stderr = captured.streams
    return captured


def write_file(arguments: str, text: str) -> None:
    """Run ``%%writefile [-a] PATH``."""
    *options, path = shlex.split(arguments)
    with open(path, "a" if {"-a", "--append"} & {*options} else "w", encoding="utf-8") as file:
        file.write(text.removesuffix("\n") + "\n")


def run_file(arguments: str, namespace: dict[str, Any]) -> None:
    """Run ``%run [OPTIONS] PATH`` in ``namespace``."""
    path = Path(next(word for word in shlex.split(arguments) if not word.startswith("-")))
    path = path if path.suffix else path.with_suffix(".py")
    exec(compile(path.read_bytes(), path, "exec"), namespace)


def change_directory(arguments: str) -> None:
    """Run ``%cd PATH``."""
    os.chdir(arguments.strip("'\""))


def report_skipped(command: str) -> None:
    """Print that a magic or shell command did not run."""
    print(f"Skipped {command}, which only Jupyter can run.")
