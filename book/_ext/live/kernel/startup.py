"""The build names this file in PYTHONSTARTUP, so each kernel runs it before the first cell."""

import sys
from pathlib import Path

from IPython.core.getipython import get_ipython

sys.path.append(str(Path(__file__).parents[2]))

from live.kernel.records import install_formatters

install_formatters(get_ipython())
# myst-nb ends each piece of printed text with a newline, so a timer must not cut a line in two.
sys.stdout.flush_interval = 3600  # type: ignore[union-attr]
del install_formatters, Path, sys
