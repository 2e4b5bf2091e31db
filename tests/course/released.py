"""Links that 0.2.0 made, each with the solution that it showed.

There is one for every ask, one for a variant, and one for each lesson of course_v1.toml.
"""

import json
import zlib
from base64 import urlsafe_b64decode
from pathlib import Path
from urllib.parse import parse_qsl

from gridrl.settings import links

DATA = Path(__file__).parents[1] / "data"
RELEASED = json.loads((DATA / "links_v2.json").read_text(encoding="utf-8"))
# What an author must add to a question whose answer is their own.
OWN = {
    "choice": {"choices": ["SARSA", "Q-learning"], "correct": [2]},
    "number": {"text": "Where do they tie?", "answer": 0.316},
    "text": {"text": "Why?"},
}


def query_of(name):
    return dict(parse_qsl(RELEASED[name]["link"]))


def content_of(query):
    return json.loads(zlib.decompress(urlsafe_b64decode(query["state"] + "==")))


def released(name):
    """Its question and its settings."""
    settings = links.from_query(query_of(name))
    return settings.exercise.question, settings


def example(ask):
    """A question of this kind. Those that are newer than the links are put on one of theirs."""
    stand_in = "iterations" if ask == "sweeps" else "visits"
    question, settings = released(ask if ask in RELEASED else stand_in)
    if ask not in RELEASED:
        question.ask, question.cell, question.next_cell = ask, (0, 0), (0, 0)
    question.plain.update(OWN.get(ask, {}))
    return question, settings
