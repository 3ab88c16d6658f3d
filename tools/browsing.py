"""Serve the built book on loopback and open it in Chromium, for benchmarks and tests."""

import gzip
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Playwright, Route

from . import ROOT

SITE_DIRECTORY = ROOT / "_build" / "html"
SUB_PATH = "/course/bandits/"
CHUNK_BYTES = 16_384
BUFFER_SECONDS = 0.05  # how much data a throttled connection buffers
CHROMIUM_INSTALL_HINT = (
    "Put chromium on your PATH (on Debian: apt-get install chromium), "
    "or run: .venv/bin/playwright install --with-deps chromium"
)
# The address bar's two pop-ups cost each new context a second. This list replaces Playwright's own,
# so it repeats those of its entries that affect a page's clicks, unloading and closing.
DISABLE_FEATURES_FLAG = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,PaintHolding,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,MediaRouter,"
    "SuppressFullscreenFromUnfocusedView,OptimizationHints,NetworkTimeServiceQuerying,"
    "PreconnectToSearch"
)
# Skips the predictions, and expands every solution and all collapsed code.
EXPAND_ALL_SCRIPT = """() => {
    document.querySelectorAll(".after-guess").forEach(veiled => veiled.hidden = false);
    document.querySelectorAll(".toggle-hidden .toggle-button").forEach(each => each.click());
    document.querySelectorAll(".cell details").forEach(fold => fold.open = true);
}"""


@cache
def read_gzipped(path: Path) -> bytes:
    """Return the contents of ``path``, gzipped at level 6."""
    return gzip.compress(path.read_bytes(), 6)


class ThrottledConnection:
    """A simulated connection, whose bandwidth all requests share."""

    def __init__(self, megabits_per_second: float, round_trip_seconds: float = 0) -> None:
        self.bytes_per_second = megabits_per_second * 1e6 / 8
        self.round_trip_seconds = round_trip_seconds
        self._idle_time, self._lock = 0.0, threading.Lock()

    def iter_chunks(self, content: bytes) -> Iterator[bytes]:
        """Yield ``content`` in chunks, sleeping until the arrival time of each."""
        for start in range(0, len(content), CHUNK_BYTES):
            chunk = content[start : start + CHUNK_BYTES]
            with self._lock:
                # Within a file, compensate for oversleeping, as a router's buffer would.
                now = time.monotonic() - (BUFFER_SECONDS if start else 0)
                arrival_time = max(self._idle_time, now) + len(chunk) / self.bytes_per_second
                self._idle_time = arrival_time
            time.sleep(max(0, arrival_time - time.monotonic()))
            yield chunk


class _SiteRequestHandler(SimpleHTTPRequestHandler):
    def __init__(
        self,
        requested_paths: list[Path],
        connection: ThrottledConnection | None,
        *args: Any,
        directory: str,
    ) -> None:
        self._requested_paths, self._connection = requested_paths, connection
        super().__init__(*args, directory=directory)

    def translate_path(self, path: str) -> str:
        relative_path = (
            path.removeprefix(SUB_PATH) if path.startswith(SUB_PATH) else "outside-the-book"
        )
        return super().translate_path(relative_path)

    def do_GET(self) -> None:
        if self.path == "/favicon.ico":  # requested by the browser, not by the book
            self.send_response(204)
            self.end_headers()
            return
        self._requested_paths.append(file := Path(self.translate_path(self.path)))
        if self._connection and file.is_file():
            self._send_throttled(self._connection, file)
        else:
            super().do_GET()

    def _send_throttled(self, connection: ThrottledConnection, file: Path) -> None:
        time.sleep(connection.round_trip_seconds)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(file))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(read_gzipped(file))))
        self.send_header("Cache-Control", "max-age=0")
        self.end_headers()
        for chunk in connection.iter_chunks(read_gzipped(file)):
            self.wfile.write(chunk)

    def log_message(self, *_: object) -> None:
        pass


class _SiteServer(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_: object) -> None:
        """Ignore errors: a page that closes resets its connections."""


@contextmanager
def serve_site(
    site: Path = SITE_DIRECTORY,
    requested_paths: list[Path] | None = None,
    connection: ThrottledConnection | None = None,
) -> Iterator[str]:
    """Serve a site on loopback under `SUB_PATH`, and yield its base URL.

    Args:
        site: The directory to serve.
        requested_paths: A list to which the path of each requested file is appended.
        connection: If given, responses are gzipped, throttled and sent with ``max-age=0``.
    """
    handler = partial(
        _SiteRequestHandler,
        [] if requested_paths is None else requested_paths,
        connection,
        directory=str(site),
    )
    with _SiteServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()


def find_chromium(playwright: Playwright) -> str | None:
    """Return the Chromium on PATH, else the one that ``playwright`` installed, or None."""
    candidates = (
        "chromium",
        "chromium-browser",
        "google-chrome",
        playwright.chromium.executable_path,
    )
    return next(filter(None, map(shutil.which, candidates)), None)


def require_chromium(playwright: Playwright) -> str:
    """Return ``find_chromium(playwright)``, or raise `SystemExit` with installation advice."""
    executable = find_chromium(playwright)
    if executable is None:
        raise SystemExit(f"This benchmark needs Chromium. {CHROMIUM_INSTALL_HINT}")
    return executable


def launch_chromium(playwright: Playwright, executable: str, *flags: str) -> Browser:
    """Launch the Chromium at ``executable`` with extra ``flags``, and with DNS disabled."""
    disable_dns_flag = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    args = [disable_dns_flag, DISABLE_FEATURES_FLAG, *flags]
    return playwright.chromium.launch(executable_path=executable, args=args)


def create_isolated_context(
    browser: Browser, base_url: str, errors: list[str], **options: Any
) -> BrowserContext:
    """Return a context of ``browser`` that aborts every request outside ``base_url``.

    Aborted requests, uncaught exceptions and console errors are appended to ``errors``.
    ``options`` are passed to `Browser.new_context`.
    """
    context = browser.new_context(base_url=base_url, **options)
    context.set_default_timeout(60_000)

    def abort_request(route: Route) -> None:
        errors.append(f"outside request: {route.request.url}")
        route.abort()

    # A regular expression, since a predicate would make every request wait for Python.
    context.route(re.compile(f"^(?!{re.escape(base_url)})"), abort_request)
    context.on("weberror", lambda error: errors.append(f"uncaught: {error.error}"))
    context.on(
        "console", lambda message: errors.append(message.text) if message.type == "error" else None
    )
    return context


if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if not find_chromium(playwright):
            command = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
            if subprocess.run(command, check=False).returncode:
                print(f"No Chromium could be installed. {CHROMIUM_INSTALL_HINT}")
