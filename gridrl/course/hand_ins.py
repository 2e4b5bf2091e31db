"""The file that a student hands in, and finding those files in a folder or a zip."""

import json
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from gridrl.errors import GridRLError, quote
from gridrl.reading import column_names, table_rows
from gridrl.settings.homework import canonical_id, checked_answers, checked_id
from gridrl.worlds.files import decode, read_json

VERSION = 1
MAX_HAND_IN_BYTES, MAX_ZIP_BYTES, MAX_FILES = 500_000, 200_000_000, 10_000
_CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
_ID_COLUMNS = {"student", "id", "studentid", "idnumber", "sisuserid", "sisloginid", "username"}
_UNREADABLE = (OSError, BadZipFile, zlib.error, RuntimeError, NotImplementedError, EOFError)


class HandIn(NamedTuple):
    homework: str
    student: str
    answers: dict[str, str]

    def to_json(self) -> str:
        return json.dumps({"version": VERSION} | self._asdict(), indent=2, ensure_ascii=False)

    @classmethod
    def read(cls, content: bytes) -> "HandIn":
        """Anything else that the file holds is ignored."""
        if len(content) > MAX_HAND_IN_BYTES:
            raise GridRLError(f"It is over {MAX_HAND_IN_BYTES:,} bytes, so it is no hand-in.")
        if not content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            raise GridRLError("It is not the file that Hand in downloads.")
        fields = read_json(decode(content).lstrip("\ufeff"))
        for name in {"version", *cls._fields} - fields.keys():
            raise GridRLError(f'It has no "{name}", so it is not the file that Hand in downloads.')
        if str(fields["version"]) != str(VERSION):
            raise GridRLError(f"It has version {quote(fields['version'])}. Upgrade gridrl.")
        student, answers = checked_id(fields["student"]), checked_answers(fields["answers"])
        return cls(" ".join(str(fields["homework"]).split()), student, answers)


def gathered(place: Path, skipped: Path) -> Iterator[tuple[str, HandIn | GridRLError]]:
    """Each file's name, with its hand-in or why it is none. Nothing is unpacked to the disk."""
    for name, opened in _folder(place, skipped) if place.is_dir() else _zip(place):
        if _CLUTTER.isdisjoint(PurePosixPath(name).parts):
            try:
                with opened() as file:
                    found: Any = HandIn.read(file.read(MAX_HAND_IN_BYTES + 1))
            except GridRLError as error:
                found = error
            except _UNREADABLE as error:
                found = GridRLError(f"It cannot be read: {error}.")
            yield name, found


Files = Iterator[tuple[str, Callable[[], IO[bytes]]]]


def _folder(place: Path, skipped: Path) -> Files:
    paths, skipped = [], skipped.resolve()
    for path in place.rglob("*"):
        is_marks = skipped != place.resolve() and skipped in path.resolve().parents
        if path.is_file() and not path.is_symlink() and not is_marks:
            paths.append(path)
            _check_count(len(paths))
    for path in sorted(paths):
        yield path.relative_to(place).as_posix(), partial(FileIO, path)


def _zip(place: Path) -> Files:
    try:
        _check_size(place.stat().st_size)
        archive = ZipFile(place)
    except (OSError, BadZipFile) as error:
        raise GridRLError(f"{place} is not a folder or a zip: {error}.") from None
    with archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        _check_count(len(members))
        _check_size(sum(member.file_size for member in members))
        for member in members:
            yield member.filename, partial(archive.open, member)


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise GridRLError(f"There are over {MAX_FILES:,} files, which is the limit.")


def _check_size(size: int) -> None:
    if size > MAX_ZIP_BYTES:
        raise GridRLError(f"The zip holds over {MAX_ZIP_BYTES // 10**6} MB, which is the limit.")


def read_roster(path: Path, handed_in: list[str]) -> list[str]:
    """A list of ids, or a course site's table. Its column is the one that fits these ids best."""
    try:
        text = decode(path.read_bytes())
    except (OSError, GridRLError) as error:
        raise GridRLError(f"The roster cannot be read. {error}") from None
    is_table = bool(set(text) & set(",;\t|"))
    rows = table_rows(text) if is_table else [[line.strip("\ufeff ")] for line in text.splitlines()]
    rows = [row for row in rows if any(row)]
    width, known = max(map(len, rows), default=0), set(map(canonical_id, handed_in))
    columns = [[row[at] for row in rows if row[at:] and row[at]] for at in range(width)]

    def fit(column: list[str]) -> tuple[int, bool]:
        is_named = not _ID_COLUMNS.isdisjoint(column_names(column[:1], {}))
        return len(known.intersection(map(canonical_id, column))), is_named

    ids = max(columns, key=fit, default=[])
    if not ids or (width > 1 and not any(fit(ids))):
        raise GridRLError("The roster has no column of ids. Give a file with one id on each line.")
    has_header = fit(ids)[1] or (
        width > 1 and canonical_id(ids[0]) not in known and not any(map(str.isdigit, ids[0]))
    )
    return ids[has_header:]
