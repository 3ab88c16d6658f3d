"""Fetch the pinned third-party packages of the page, once, into an ignored cache."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from sphinx.errors import ExtensionError
from sphinx.util import logging

EXTENSION_DIRECTORY = Path(__file__).parents[1]
ROOT = EXTENSION_DIRECTORY.parents[2]
CACHE_DIRECTORY = ROOT / ".cache"
NPM_FILES = [EXTENSION_DIRECTORY / "package.json", EXTENSION_DIRECTORY / "package-lock.json"]
# Built for the Python and the ABI of the pinned Pyodide.
NUMPY_PIP_ARGUMENTS = [
    "numpy==2.6.0",
    "--python-version=3.14",
    "--platform=pyemscripten_2026_0_wasm32",
]
# Pure-Python modules that the page fetches on import, by the distribution that installs each.
# bandit_lib decodes a reader's CSV file with bs4, which imports the other two.
PURE_MODULES = {
    "bs4": "beautifulsoup4",
    "soupsieve": "soupsieve",
    "typing_extensions": "typing_extensions",
}

logger = logging.getLogger(__name__)


def list_source_files(*directories: Path) -> list[Path]:
    """Return the sorted files under ``directories``, without bytecode caches."""
    paths = (path for directory in directories for path in directory.rglob("*"))
    return sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts)


def compute_digest(parts: Iterable[Path | str]) -> str:
    """Return 12 hexadecimal digits of the SHA-256 of ``parts``: strings, or files' contents."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.read_bytes() if isinstance(part, Path) else part.encode())
    return digest.hexdigest()[:12]


def get_cached_directory(
    name: str, inputs: Iterable[Path | str], populate: Callable[[Path], None]
) -> Path:
    """Return the cache directory ``name``, calling ``populate`` on it if ``inputs`` changed."""
    directory = CACHE_DIRECTORY / f"{name}-{compute_digest(inputs)}"
    if not directory.exists():
        logger.info(f"preparing {name} for the page")
        CACHE_DIRECTORY.mkdir(exist_ok=True)
        # Renamed only when complete, so that an interrupted download is never reused.
        with tempfile.TemporaryDirectory(dir=CACHE_DIRECTORY) as temporary_directory:
            (staging_directory := Path(temporary_directory) / name).mkdir()
            populate(staging_directory)
            for outdated in CACHE_DIRECTORY.glob(f"{name}-*"):
                shutil.rmtree(outdated)
            staging_directory.rename(directory)
    return directory


def run_program(program: str, *arguments: Path | str, cwd: Path) -> str:
    """Run ``program`` in ``cwd``, and return its stdout. Raises ``ExtensionError`` on failure."""
    path = shutil.which(program)
    if path is None:
        raise ExtensionError(
            f"{program} is missing. The book needs Node.js 26 or later, with npm, to fetch and "
            "prepare the packages that run in its pages. Install it, then build again."
        )
    process = subprocess.run([path, *arguments], cwd=cwd, capture_output=True, encoding="utf-8")
    if process.returncode:
        command = " ".join(map(str, [program, *arguments]))
        stderr = process.stderr[-2000:]
        raise ExtensionError(f"`{command}` exited with {process.returncode}:\n{stderr}")
    return process.stdout


def install_node_modules() -> Path:
    """Install the locked npm packages unless cached, and return their node_modules directory."""

    def run_npm(directory: Path) -> None:
        for file in NPM_FILES:
            shutil.copy(file, directory)
        run_program("npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", cwd=directory)

    return get_cached_directory("npm", NPM_FILES, run_npm) / "node_modules"


def download_numpy_wheel() -> Path:
    """Download numpy's WebAssembly wheel unless cached, and return its path."""

    def run_pip(directory: Path) -> None:
        options = ["--only-binary=:all:", "--no-deps", *NUMPY_PIP_ARGUMENTS]
        run_program(sys.executable, "-m", "pip", "download", *options, cwd=directory)

    return next(get_cached_directory("numpy", NUMPY_PIP_ARGUMENTS, run_pip).glob("*.whl"))
