"""Run an assignment's cells in one namespace, as a Jupyter kernel does."""

import contextlib

from assignments.interpreter.execution import create_namespace
from bandit_lib.plotting.layout import PlainData

from .process_state import restore_settings
from .runner import Runner


class AssignmentSession:
    """The namespace that an assignment's cells share."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self._settings = contextlib.ExitStack()
        self._namespace: dict[str, object] = {}

    def restart(self) -> None:
        """Forget the names and process-wide settings that the cells have set."""
        self._settings.close()
        self._settings.enter_context(restore_settings())
        self._namespace = create_namespace()

    def run_cell(self, source: str) -> PlainData:
        """Run every statement of a cell, even after one that raises, as the grader does."""
        if not self._namespace:
            self.restart()
        with self.runner.capture_output(source, source, keep_settings=True) as outcome:
            value = self.runner.execute(source, source, self._namespace, stop_on_error=False)
            if value is not None:
                self.runner.display(value)
        return outcome
