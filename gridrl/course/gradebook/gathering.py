"""Finding the hand-ins in a folder or a zip. Nothing is unpacked to the disk."""

import lzma
import zlib
from collections.abc import Callable
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from gridrl.course.hand_ins import MAX_HAND_IN_BYTES, HandIn
from gridrl.errors import GridRLError

MAX_FILES = 10_000
MAX_ZIP_BYTES = 200_000_000
_CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
# zipfile has no one error for damage. RuntimeError is for a password or an unknown method.
_DAMAGE = (
    BadZipFile,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    zlib.error,
)

File = tuple[str, HandIn | GridRLError]  # its name, with its hand-in or why it is none


def gathered(place: Path, is_skipped: Callable[[Path], bool]) -> list[File]:
    if place.is_dir():
        return _in_folder(place, is_skipped)
    return _in_zip(place)


def _in_folder(folder: Path, is_skipped: Callable[[Path], bool]) -> list[File]:
    names = []
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in name.parts)
        if is_hidden or _is_clutter(name.as_posix()):
            continue
        if path.is_file() and not path.is_symlink() and not is_skipped(path):
            names.append(name.as_posix())
            _check_count(len(names))
    return [(name, _read(partial(FileIO, folder / name))) for name in sorted(names)]


def _in_zip(path: Path) -> list[File]:
    try:
        _check_size(path.stat().st_size)
        archive = ZipFile(path)
    except GridRLError:
        raise
    except _DAMAGE as error:
        raise GridRLError(f"{path} is not a folder or a whole zip: {error}.") from None
    with archive:
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        _check_count(len(members))
        _check_size(sum(member.file_size for member in members))
        return [
            (member.filename, _read(partial(archive.open, member)))
            for member in members
            if not _is_clutter(member.filename)
        ]


def _read(opened: Callable[[], IO[bytes]]) -> HandIn | GridRLError:
    try:
        with opened() as file:
            return HandIn.read(file.read(MAX_HAND_IN_BYTES + 1))
    except GridRLError as error:
        return error
    except _DAMAGE as error:
        return GridRLError(f"It cannot be read: {str(error) or 'it ends too soon'}.")


def _is_clutter(name: str) -> bool:
    return not _CLUTTER.isdisjoint(PurePosixPath(name).parts)


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise GridRLError(f"There are over {MAX_FILES:,} files, which is the limit.")


def _check_size(size: int) -> None:
    if size > MAX_ZIP_BYTES:
        raise GridRLError(f"The zip holds over {MAX_ZIP_BYTES // 10**6} MB, which is the limit.")
