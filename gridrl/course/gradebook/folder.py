"""The folder that `mark` writes. It records which files are its own, and removes no other."""

import json
import os
from hashlib import sha256
from pathlib import Path

from gridrl.errors import GridRLError, quote

GRADES = "grades.csv"
BY_HAND = "by-hand.csv"
UPLOAD = "upload.csv"
FEEDBACK_ZIP = "feedback.zip"
_RECORD = ".gridrl-marks.json"


def feedback_name(student: str) -> str:
    """Only the letters and digits of an id reach it, and a digest keeps other ids apart."""
    plain = "".join(letter for letter in student if letter.isascii() and letter.isalnum())
    if plain != student:
        plain += "-" + sha256(student.encode()).hexdigest()[:8]
    return f"feedback/student-{plain}.txt"


def is_output(path: Path) -> bool:
    """Whether it is among the marks of any sheet, and so is no hand-in."""
    if path.match("feedback/student-*.txt"):
        return (path.parent.parent / _RECORD).exists()
    is_named = path.name in (GRADES, BY_HAND, UPLOAD, FEEDBACK_ZIP)
    return is_named and (path.parent / _RECORD).exists()


class MarksFolder:
    def __init__(self, path: Path, sheet_name: str) -> None:
        self.path = path
        self._sheet_name = sheet_name
        self._own: set[str] = set()
        if not (path / _RECORD).exists():
            return
        try:
            record = json.loads((path / _RECORD).read_bytes())
            marked_sheet = record["sheet"]
            self._own = set(map(str, record["files"]))
        except (OSError, ValueError, KeyError, TypeError):
            raise GridRLError(f"{path / _RECORD} cannot be read. Remove it.") from None
        if marked_sheet != sheet_name:
            raise GridRLError(
                f"{path} holds the marks for {quote(marked_sheet)}. "
                f"Give {quote(sheet_name)} a folder of its own with --out."
            )

    def write(self, files: dict[str, bytes]) -> None:
        """Writes these, and removes what an earlier run wrote that is not among them."""
        for name in (UPLOAD, FEEDBACK_ZIP):
            if name in files and name not in self._own and (self.path / name).exists():
                raise GridRLError(f"gridrl did not write {self.path / name}. Move it away.")
        try:
            (self.path / "feedback").mkdir(parents=True, exist_ok=True)
            # First, so that a run that fails half-way leaves no file unaccounted for.
            self._record(self._own | files.keys())
            self._remove(self._own - files.keys())
            for name, content in files.items():
                self._replace(name, content)
            self._record(set(files))
        except OSError as error:
            raise GridRLError(
                f"The marks cannot all be written: {error}. Close any that is open, and mark again."
            ) from None

    def _record(self, names: set[str]) -> None:
        record = {"sheet": self._sheet_name, "files": sorted(names)}
        self._replace(_RECORD, json.dumps(record, indent=2).encode())

    def _replace(self, name: str, content: bytes) -> None:
        """At every moment the file is whole, either old or new."""
        path = self.path / name
        draft = path.with_name(f".{path.name}.new")
        try:
            with draft.open("wb") as file:
                file.write(content)
                if name == BY_HAND:  # the one file that cannot be made again
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _remove(self, names: set[str]) -> None:
        feedback = self.path.glob("feedback/student-*.txt")
        for path in [self.path / UPLOAD, self.path / FEEDBACK_ZIP, *feedback]:
            if path.relative_to(self.path).as_posix() in names:
                path.unlink(missing_ok=True)
