"""The file that a student hands in."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from gridrl.errors import GridRLError, quote
from gridrl.parameters import Values
from gridrl.settings.homework import checked_answers, checked_id, checked_seen
from gridrl.worlds.files import MAX_BYTES, decode, read_json

VERSION = 2  # version 1 has no "seen"
MAX_HAND_IN_BYTES = MAX_BYTES
_NEEDED = ("version", "homework", "student", "answers")


class HandIn(NamedTuple):
    homework: str
    student: str
    answers: dict[str, str]
    seen: Mapping[str, Values] = {}  # by question, the record of what it showed

    def to_json(self) -> str:
        return json.dumps({"version": VERSION} | self._asdict(), indent=2, ensure_ascii=False)

    @classmethod
    def read(cls, content: bytes) -> "HandIn":
        """Anything else that the file holds is ignored."""
        if len(content) > MAX_HAND_IN_BYTES:
            raise GridRLError(f"It is over {MAX_HAND_IN_BYTES:,} bytes, so it is not a hand-in.")
        if not content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            raise GridRLError("It is not the file that Hand in downloads.")
        fields = read_json(decode(content).lstrip("\ufeff"))
        for name in _NEEDED:
            if name not in fields:
                raise GridRLError(
                    f'It has no "{name}", so it is not the file that Hand in downloads.'
                )
        if str(fields["version"]) not in ("1", str(VERSION)):
            raise GridRLError(f"It has version {quote(fields['version'])}. Upgrade gridrl.")
        return cls(
            homework=" ".join(str(fields["homework"]).split()),
            student=checked_id(fields["student"]),
            answers=checked_answers(fields["answers"]),
            seen=checked_seen(fields.get("seen", {})),
        )
