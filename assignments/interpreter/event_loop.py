"""Run top-level ``await`` without yielding to the browser's event loop."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any

_POLL_SECONDS = 0.01


class _BlockingLoop(asyncio.BaseEventLoop):
    """An event loop with timers and tasks but no sockets. It is its own selector."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> None:
        time.sleep(_POLL_SECONDS if timeout is None else min(timeout, _POLL_SECONDS))

    def _process_events(self, events: None) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


_LOOP = _BlockingLoop()  # shared, so that one statement can await another's task


def run_coroutine[T](coroutine: Coroutine[Any, Any, T]) -> T:
    """Block until ``coroutine`` ends, and return its result."""
    outer_loop = asyncio._get_running_loop()  # Pyodide's own loop is always running
    asyncio._set_running_loop(None)
    try:
        return _LOOP.run_until_complete(coroutine)
    finally:
        asyncio._set_running_loop(outer_loop)
