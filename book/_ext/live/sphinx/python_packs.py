"""Build the two packs that the page downloads: Pyodide with numpy, and the project's own code.

A pack is an xz stream of files, each after a header of its name and size. It is a quarter smaller
than gzip would make it, whatever the server does, and ``scripts/download.js`` passes each file on
as soon as it has arrived.
"""

import json
import lzma
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED

from . import packages
from .module_archives import write_archive
from .packages import EXTENSION_DIRECTORY, NPM_FILES, NUMPY_PIP_ARGUMENTS, PURE_MODULES, ROOT

RUNTIME_PACK_NAME = "python.wasm.xz"
HEADER_BYTES = 64
PYODIDE_SCRIPTS = [Path(__file__).with_name(name) for name in ("shrink.mjs", "module_archives.py")]
BUILD_INPUTS = [*NPM_FILES, *PYODIDE_SCRIPTS, Path(__file__)]


def build_runtime_directory() -> Path:
    """Return the cached directory of the runtime pack and of the lazily imported modules."""
    versions = map(metadata.version, PURE_MODULES.values())
    inputs: list[Path | str] = [*BUILD_INPUTS, *NUMPY_PIP_ARGUMENTS, *versions]
    return packages.get_cached_directory("python", inputs, _write_runtime)


def build_library_pack(worker: Path) -> Path:
    """Return the cached pack of the project's Python and of the script ``worker``."""
    import_roots = {
        ROOT / "bandit_lib": ROOT,
        ROOT / "assignments" / "interpreter": ROOT,
        EXTENSION_DIRECTORY / "browser": EXTENSION_DIRECTORY.parent,
    }
    sources = {
        path.relative_to(import_root).as_posix(): path
        for package, import_root in import_roots.items()
        for path in packages.list_source_files(package)
    }

    def write_pack(directory: Path) -> None:
        contents = {name: path.read_bytes() for name, path in sources.items()}
        write_archive(directory / "library.zip", contents, ZIP_STORED)
        _call_in_pyodide("add_bytecode", directory / "library.zip", directory)
        files = {"worker.js": worker.read_bytes()} | _pop_files(directory, "library.zip")
        (directory / "library.xz").write_bytes(_compress_pack(files))

    inputs: list[Path | str] = [*BUILD_INPUTS, worker, *sources, *sources.values()]
    return packages.get_cached_directory("library", inputs, write_pack) / "library.xz"


def _call_in_pyodide(function: str, archive: Path, directory: Path) -> None:
    pyodide = packages.install_node_modules() / "pyodide"
    packages.run_program("node", *PYODIDE_SCRIPTS, pyodide, function, archive, cwd=directory)


def _pop_files(directory: Path, *names: str) -> dict[str, bytes]:
    files = {name: (directory / name).read_bytes() for name in names}
    for name in names:
        (directory / name).unlink()
    return files


def _write_runtime(directory: Path) -> None:
    pyodide = packages.install_node_modules() / "pyodide"
    _call_in_pyodide("split_modules", packages.download_numpy_wheel(), directory)
    for module, distribution in PURE_MODULES.items():
        paths = [path for path in metadata.files(distribution) or [] if path.suffix == ".py"]
        contents = {path.as_posix(): path.read_binary() for path in paths}
        write_archive(directory / "modules" / f"{module}.zip", contents, ZIP_DEFLATED)
    # The page loads none of Pyodide's own packages.
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes()) | {"packages": {}}
    modules = sorted(path.stem for path in directory.glob("modules/*.zip"))
    # In the order of use: Python starts during numpy's download, and numpy during numpy_more's.
    files = {
        "pyodide-lock.json": json.dumps(lock).encode(),
        "modules.json": json.dumps(modules).encode(),
        "pyodide.js": (pyodide / "pyodide.mjs").read_bytes(),
        "pyodide.asm.js": (pyodide / "pyodide.asm.mjs").read_bytes(),
        "pyodide.asm.wasm": (pyodide / "pyodide.asm.wasm").read_bytes(),
    }
    files |= _pop_files(directory, "python_stdlib.zip", "numpy.zip", "numpy_more.zip")
    (directory / RUNTIME_PACK_NAME).write_bytes(_compress_pack(files))


def _compress_pack(files: dict[str, bytes]) -> bytes:
    stream = b"".join(
        f"{name} {len(content)}".ljust(HEADER_BYTES).encode() + content
        for name, content in files.items()
    )
    return lzma.compress(stream, check=lzma.CHECK_CRC32)
