"""All the settings as the query of a URL, and back.

Every value is written out, so a later change of a default cannot alter a link. Compression makes
room for a 64×64 world, and its checksum shows when a link was cut short or mistyped.
"""

import json
import zlib
from base64 import b64decode, urlsafe_b64encode
from collections.abc import Mapping

from gridrl.errors import GridRLError, quote
from gridrl.ui.migration import from_version_1
from gridrl.ui.settings import Settings, checked
from gridrl.worlds.maps import MAX_BYTES, read_json

VERSION = "2"


def to_query(settings: Settings) -> dict[str, str]:
    plain = settings | {"world": settings["world"].to_dict()}
    content = json.dumps(plain, separators=(",", ":"), sort_keys=True)  # one state, one link
    # Chat and mail programs drop a trailing "=" or "-" from a link, so the version goes last.
    packed = urlsafe_b64encode(zlib.compress(content.encode())).decode().rstrip("=")
    return {"state": packed, "v": VERSION}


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
    settings = read_json(content)
    return checked(from_version_1(settings) if query["v"] == "1" else settings)
