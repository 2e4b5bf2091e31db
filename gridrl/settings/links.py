"""All the settings as the query of a URL, and back.

Every value is written out, so a later change of a default cannot alter a link. Compression makes
room for a 64×64 world, and its checksum shows when a link was cut short or mistyped.
"""

import json
import zlib
from base64 import b64decode, urlsafe_b64encode
from collections.abc import Mapping

from gridrl.errors import GridRLError, quote
from gridrl.settings.migration import settings_of_link
from gridrl.settings.whole import Settings
from gridrl.worlds.files import MAX_BYTES, read_json

VERSION = "2"
LONGEST = 14_000  # a server refuses a request whose line and headers pass 16 KiB
_DAMAGED = "Its state was cut short or altered. Copy the whole link again."


def to_query(settings: Settings) -> dict[str, str]:
    # The keys are sorted, so that one state has one link.
    content = json.dumps(
        settings, default=lambda part: part.to_dict(), separators=(",", ":"), sort_keys=True
    )
    compressed = zlib.compress(content.encode())
    packed = urlsafe_b64encode(compressed).decode().rstrip("=")
    # Chat and mail programs drop a trailing "=" or "-" from a link, so the version goes last.
    return {"state": packed, "v": VERSION}


def fits(query: Mapping[str, str]) -> bool:
    return len(query["state"]) <= LONGEST


def in_address(settings: Settings) -> dict[str, str]:
    """The query for the address bar. Settings that are too large leave only their checksum."""
    query = to_query(settings)
    if fits(query):
        return query
    checksum = zlib.crc32(query["state"].encode())
    return {"unsaved": str(checksum)}


def _unpacked(state: str) -> str:
    try:
        unpacker = zlib.decompressobj()
        packed = b64decode(state + "==", altchars="-_")  # the padding was taken off
        text = unpacker.decompress(packed, MAX_BYTES).decode()
    except (ValueError, zlib.error):
        raise GridRLError(_DAMAGED) from None
    if not unpacker.eof:
        raise GridRLError(_DAMAGED)
    return text


def _check_characters(content: object) -> None:
    """JSON can spell half of a character, which no page could show."""
    try:
        json.dumps(content, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise GridRLError("Its text holds a broken character. Ask for a new link.") from None


def from_query(query: Mapping[str, str]) -> Settings:
    if "v" not in query or "state" not in query:
        raise GridRLError("Part of it is missing: it was cut short. Copy the whole link again.")
    version = query["v"]
    if version not in ("1", VERSION):
        raise GridRLError(
            f"It has version {quote(version)}, and this gridrl reads up to version {VERSION}."
        )
    content = read_json(_unpacked(query["state"]))
    _check_characters(content)
    return settings_of_link(content, version)
