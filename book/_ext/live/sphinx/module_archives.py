"""Split numpy and the standard library into startup archives and lazily imported ones.

This runs in Pyodide. Startup modules become bytecode, so that the page compiles nothing.
"""

import importlib
import importlib.util
import marshal
import re
import sys
import zipfile
from collections import defaultdict
from pathlib import Path

# Where the worker unpacks packages. By this name, bandit_lib tells them from user code.
PACKAGES_DIRECTORY = "/site-packages"
# With what they import, these are all that the library, the chapters and the assignments use.
STARTUP_MODULES = (
    "numpy.ma numpy.random numpy.typing base64 bisect csv dataclasses difflib fractions hashlib "
    "decimal html importlib.readers importlib.resources importlib.resources._adapters inspect json "
    "linecache pickle pprint reprlib shlex statistics string symtable traceback zipfile "
    "_ast_unparse "
    "encodings.ascii encodings.cp437 encodings.latin_1 encodings.unicode_escape encodings.utf_8_sig"
)
UNUSED_FILE_PATTERN = re.compile(
    r"/tests/|\.dist-info/|\.(pyi|pxd|h|c|a|ini|pc|typed)$|/$|_tests\.cpython|_simd\.cpython"
    r"|^site-packages/"
    r"|^numpy/(conftest.py|f2py/|_pyinstaller/|random/_examples/|_core/(include|lib)/)"
)


def import_modules(*names: str) -> set[str]:
    """Import the modules ``names``, and return the names of all loaded modules."""
    for name in names:
        importlib.import_module(name)
    return set(sys.modules)


def list_module_hierarchy(path: str) -> list[str]:
    """Return the dotted names of the packages and module of ``path``, outermost first."""
    *parts, name = path.split("/")
    if name.endswith((".py", ".so")) and name != "__init__.py":
        parts.append(name.partition(".")[0])
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]


def compile_bytecode(source: bytes, path: str) -> bytes:
    """Return a .pyc file that Python will not check against its source (PEP 552)."""
    header = importlib.util.MAGIC_NUMBER + b"\1\0\0\0" + importlib.util.source_hash(source)
    return header + marshal.dumps(compile(source, path, "exec", dont_inherit=True))


def read_archive(archive_path: str | Path) -> dict[str, bytes]:
    """Return the files of the zip archive at ``archive_path``, by name."""
    with zipfile.ZipFile(archive_path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_archive(archive_path: Path, files: dict[str, bytes], compression: int) -> None:
    """Write ``files`` to ``archive_path`` as a reproducible zip archive."""
    archive_path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive_path, "w") as archive:
        for name in sorted(files, key=lambda name: (Path(name).suffix, name)):
            archive.writestr(zipfile.ZipInfo(name), files[name], compression)


def split_modules(wheel: str, output_directory: Path) -> None:
    """Write the startup archives, and under ``modules`` one archive for each other module."""
    stdlib = next(path for path in sys.path if path.endswith(".zip"))
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(PACKAGES_DIRECTORY)
    sys.path.append(PACKAGES_DIRECTORY)
    core, startup_modules = import_modules("numpy"), import_modules(*STARTUP_MODULES.split())
    startup_archives: dict[str, dict[str, bytes]] = defaultdict(dict)
    lazy_archives: dict[str, dict[str, bytes]] = defaultdict(dict)
    for source, import_root in ((stdlib, stdlib), (wheel, PACKAGES_DIRECTORY)):
        for name, content in read_archive(source).items():
            if UNUSED_FILE_PATTERN.search(name):
                continue
            hierarchy = list_module_hierarchy(name)
            if lazy_modules := [module for module in hierarchy if module not in startup_modules]:
                lazy_archives[lazy_modules[0]][name] = content
                continue
            archive_name = "numpy" if core.issuperset(hierarchy) else "numpy_more"
            if name.endswith(".py"):
                name, content = f"{name}c", compile_bytecode(content, f"{import_root}/{name}")
            startup_archives["python_stdlib" if source == stdlib else archive_name][name] = content
    for name, files in startup_archives.items():  # stored, because they compress better together
        write_archive(output_directory / f"{name}.zip", files, zipfile.ZIP_STORED)
    for module, files in lazy_archives.items():
        write_archive(output_directory / "modules" / f"{module}.zip", files, zipfile.ZIP_DEFLATED)


def add_bytecode(library: str, output_directory: Path) -> None:
    """Write library.zip: the files of the archive ``library``, and each module's bytecode."""
    files = read_archive(library)
    for name in [name for name in files if name.endswith(".py")]:
        bytecode = compile_bytecode(files[name], f"{PACKAGES_DIRECTORY}/{name}")
        files[importlib.util.cache_from_source(name)] = bytecode
    write_archive(output_directory / "library.zip", files, zipfile.ZIP_STORED)
