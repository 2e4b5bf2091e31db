"""All the settings as the query of a URL, and back.

Every value is written out, so a later change of a default cannot alter a link. Compression makes
room for a 64×64 world, and its checksum shows when a link was cut short or mistyped.
"""

import json
import zlib
from base64 import b64decode, urlsafe_b64encode
from collections.abc import Mapping

from gridrl.errors import GridRLError, quote
from gridrl.settings.migration import from_version_1
from gridrl.settings.section import group
from gridrl.settings.whole import Settings
from gridrl.worlds.files import MAX_BYTES, read_json

VERSION = "2"
LONGEST = 14_000  # a server refuses a request whose line and headers pass 16 KiB


def to_query(settings: Settings) -> dict[str, str]:
    # The keys are sorted, so that one state has one link.
    content = json.dumps(
        settings, default=lambda part: part.to_dict(), separators=(",", ":"), sort_keys=True
    )
    # Chat and mail programs drop a trailing "=" or "-" from a link, so the version goes last.
    packed = urlsafe_b64encode(zlib.compress(content.encode())).decode().rstrip("=")
    return {"state": packed, "v": VERSION}


def fits(query: Mapping[str, str]) -> bool:
    return len(query["state"]) <= LONGEST


def in_address(settings: Settings) -> dict[str, str]:
    """The query for the address bar. Settings that are too large leave only their checksum."""
    query = to_query(settings)
    return query if fits(query) else {"unsaved": str(zlib.crc32(query["state"].encode()))}


def from_query(query: Mapping[str, str]) -> Settings:
    if "v" not in query or "state" not in query:
        raise GridRLError("Part of it is missing: it was cut short. Copy the whole link again.")
    if query["v"] not in ("1", VERSION):
        raise GridRLError(
            f"It has version {quote(query['v'])}, and this gridrl reads up to version {VERSION}."
        )
    try:
        unpacker = zlib.decompressobj()
        packed = b64decode(query["state"] + "==", altchars="-_")
        content = unpacker.decompress(packed, MAX_BYTES).decode()
        if not unpacker.eof:
            raise ValueError
    except (ValueError, zlib.error):
        raise GridRLError(
            "Its state was cut short or altered. Copy the whole link again."
        ) from None
    plain = read_json(content)
    try:  # JSON can spell half of a character, which no page could show
        json.dumps(plain, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise GridRLError("Its text holds a broken character. Ask for a new link.") from None
    return group(Settings).check(from_version_1(plain) if query["v"] == "1" else plain)
