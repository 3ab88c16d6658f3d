"""List the files of a download, through its directories and zips, without modifying it."""

import lzma
import os
import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from .. import UsageError

MAX_FILE_BYTES = 200 * 2**20
MAX_ZIP_BYTES = 2 * 2**30
MAX_FILE_COUNT = 20_000
MAX_ZIP_DEPTH = 3
# Grade directories store this as part of a row's name.
EMPTY_DIRECTORY_NAME = "(an empty folder)"
# Browsers add .txt or .json to a notebook that is saved from a page.
_NOTEBOOK_SUFFIX = re.compile(r"\.ipynb(\.txt|\.json)?$", re.IGNORECASE)
_IGNORED_NAME = re.compile(
    r"__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|\._.*"
    r"|\.(DS_Store|ipynb_checkpoints|virtual_documents|git|venv)"
)
_READ_ERRORS = (
    *(OSError, EOFError, RuntimeError, ValueError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
)


@dataclass(frozen=True, eq=False)
class File:
    """A file with its ``path`` in the download, and the ``disk_path`` of its content.

    One with an ``error`` could not be read, and may be a directory or a zip.
    """

    path: PurePosixPath
    disk_path: Path | None = None
    error: str | None = None

    @property
    def is_ignored(self) -> bool:
        """Whether an editor or the operating system created it."""
        return any(map(_IGNORED_NAME.fullmatch, self.path.parts))

    @property
    def is_notebook(self) -> bool:
        """Whether it is a notebook, or is unreadable and may contain one."""
        return not self.is_ignored and bool(self.error or _NOTEBOOK_SUFFIX.search(self.path.name))


def is_zip(name: str) -> bool:
    """Return whether the file name ``name`` ends in .zip."""
    return name.lower().endswith(".zip")


def find_common_directory(files: list[File]) -> PurePosixPath:
    """Return the innermost directory or zip that contains all ``files``."""
    directories = [file.path.parent for file in files if not file.is_ignored]
    return PurePosixPath(os.path.commonpath(directories) if directories else "")


def list_files(source: Path, extraction_directory: Path) -> list[File]:
    """Return the files in ``source``, with zips extracted into ``extraction_directory``."""
    if source.is_dir():
        files = list(_walk_directory(source, PurePosixPath()))
    elif is_zip(source.name):
        try:
            files = list(_extract_zip(source, PurePosixPath(), extraction_directory, None))
        except _READ_ERRORS as error:
            raise UsageError(f"{source} cannot be read ({error}). Download it again.") from error
    else:
        files = [_inspect_file(source, _sanitise_path(source.name))]
    expanded = (_expand_zips(file, extraction_directory, _ExtractionQuota(), 1) for file in files)
    return [file for members in expanded for file in members]


class _ExtractionQuota:
    """The bytes and files that one zip, with its nested zips, may still extract."""

    def __init__(self) -> None:
        self._byte_count, self._file_count = MAX_ZIP_BYTES, MAX_FILE_COUNT

    def reserve(self, members: list[zipfile.ZipInfo]) -> None:
        self._byte_count -= sum(m.file_size for m in members if m.file_size <= MAX_FILE_BYTES)
        self._file_count -= len(members)
        if self._byte_count < 0 or self._file_count < 0:
            raise ValueError(f"it exceeds {MAX_ZIP_BYTES // 2**20} MB or {MAX_FILE_COUNT} files")


def _walk_directory(directory: Path, path: PurePosixPath) -> Iterator[File]:
    try:
        entries = sorted(directory.iterdir())
    except OSError as error:
        yield File(path, error=f"unreadable: {error.strerror}")
        return
    if not entries and path.name:
        yield File(path / EMPTY_DIRECTORY_NAME)
    for entry in entries:
        entry_path = path / _sanitise_path(entry.name)
        if _IGNORED_NAME.fullmatch(entry.name):
            yield File(entry_path)
        elif not entry.is_dir():
            yield _inspect_file(entry, entry_path)
        elif entry.is_symlink():
            yield File(entry_path, error="unreadable: a link to a directory. Copy its target.")
        else:
            yield from _walk_directory(entry, entry_path)


def _inspect_file(disk_path: Path, path: PurePosixPath) -> File:
    is_required = _NOTEBOOK_SUFFIX.search(path.name) or is_zip(path.name)
    # Any other link could point to one of the instructor's files, which no submission may read.
    if not is_required and disk_path.is_symlink():
        return File(path)
    try:
        if not disk_path.is_file():
            raise ValueError("it is a broken link, or not a file")
        with disk_path.open("rb"):
            if not is_zip(path.name):
                _validate_size(disk_path.stat().st_size)
    except _READ_ERRORS as error:
        return File(path, error=f"unreadable: {error}" if is_required else None)
    return File(path, disk_path)


def _validate_size(byte_count: int) -> None:
    if byte_count > MAX_FILE_BYTES:
        raise ValueError(f"the file is larger than {MAX_FILE_BYTES // 2**20} MB")


def _expand_zips(file: File, directory: Path, quota: _ExtractionQuota, depth: int) -> list[File]:
    """Return ``[file]``, or its members if it is a zip, extracted recursively to ``directory``."""
    if file.disk_path is None or file.is_ignored or not is_zip(file.path.name):
        return [file]
    try:
        if depth > MAX_ZIP_DEPTH:
            raise ValueError(f"zips are nested more than {MAX_ZIP_DEPTH} deep")
        members = list(_extract_zip(file.disk_path, file.path, directory, quota))
    except _READ_ERRORS as error:
        return [File(file.path, error=f"unreadable: {error}")]
    files = [f for member in members for f in _expand_zips(member, directory, quota, depth + 1)]
    return files or [File(file.path / "(an empty zip)")]


def _extract_zip(
    disk_path: Path, path: PurePosixPath, directory: Path, quota: _ExtractionQuota | None
) -> Iterator[File]:
    subdirectory = Path(tempfile.mkdtemp(dir=directory))
    with zipfile.ZipFile(disk_path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        if quota:
            quota.reserve(members)
        for index, member in enumerate(members):
            target = subdirectory / str(index)
            file = File(path / _sanitise_path(_decode_member_name(member)), target)
            try:
                _validate_size(member.file_size)
                with archive.open(member) as reader, target.open("wb") as writer:
                    shutil.copyfileobj(reader, writer)
            except _READ_ERRORS as error:
                is_required = file.is_notebook or is_zip(file.path.name)
                file = File(file.path, error=f"unreadable: {error}" if is_required else None)
            yield file


def _decode_member_name(member: zipfile.ZipInfo) -> str:
    """Many zips have UTF-8 names without the UTF-8 flag, which Python decodes as CP437."""
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _sanitise_path(name: str) -> PurePosixPath:
    """Return ``name`` as a printable relative path in NFC, without ".." components."""
    composed = unicodedata.normalize("NFC", name.replace("\\", "/"))
    printable = "".join(char if char.isprintable() else "?" for char in composed)
    parts = [part for part in printable.split("/") if part not in ("", ".", "..")]
    return PurePosixPath(*parts or ["?"])
