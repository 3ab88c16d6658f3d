"""Keep a failed build failing until its cause is fixed.

Sphinx reads an unchanged page only once. Its warnings would fail the first build and be
forgotten by the second.
"""

import logging
from pathlib import Path

from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.util.logging import is_suppressed_warning


class WarningTracker(logging.Handler):
    """Records whether the build of ``app`` has logged a warning that is not suppressed."""

    def __init__(self, app: Sphinx) -> None:
        super().__init__(logging.WARNING)
        self.app, self.has_warned = app, False

    def emit(self, record: logging.LogRecord) -> None:
        kind, detail = getattr(record, "type", ""), getattr(record, "subtype", "")
        suppressed = self.app.config.suppress_warnings
        self.has_warned |= not is_suppressed_warning(kind, detail, suppressed)

    def discard_environment(self, app: Sphinx, error: Exception | None) -> None:
        """Delete Sphinx's cached environment after a warning, so that all pages are reread."""
        if self.has_warned:
            (Path(app.doctreedir) / ENV_PICKLE_FILENAME).unlink(missing_ok=True)
