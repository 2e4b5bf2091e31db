"""The visitor's device, and the words that suit it."""

import re

import streamlit as st

_TOUCH_PHRASES = {
    "Press the arrow keys": "Tap the arrows",
    "with the arrow keys": "by tapping the arrows",
}
# "Click" or "press" as an instruction: it opens a clause, and has an object. Users' names do not
# match, even if they hold these words, because `show.plain` puts a backslash before their stops.
_INSTRUCTION = re.compile(
    r"(?P<before>^|(?<!\\)[.,] )(?P<link>Then |Now |and )?(?P<verb>[Cc]lick|[Pp]ress)"
    r"(?= (a|any|another|each|other|the|play|Next)\b)"
)


def _reported(fact: str) -> bool:
    """What styled.js found when the page opened. It is False where there is no browser."""
    component = st.session_state.get("styled") or {}
    device = component.get("styled")
    return isinstance(device, dict) and bool(device.get(fact))


def is_narrow() -> bool:
    """Whether the page's columns are stacked, as on a phone."""
    return _reported("isNarrow")


def worded(text: str) -> str:
    """Instructions are written for a mouse and a keyboard. On a touch screen, they say "tap"."""
    return for_touch(text) if _reported("isTouched") else text


def for_touch(text: str) -> str:
    for phrase, touch_phrase in _TOUCH_PHRASES.items():
        text = text.replace(phrase, touch_phrase)
    return _INSTRUCTION.sub(_with_tap, text)


def _with_tap(found: re.Match[str]) -> str:
    tap = "Tap" if found["verb"].istitle() else "tap"
    return f"{found['before']}{found['link'] or ''}{tap}"
