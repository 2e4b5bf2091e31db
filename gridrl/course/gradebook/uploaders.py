"""Who uploaded a file, from the name that the course site gave it."""

import re
from typing import NamedTuple

CANVAS = "Canvas"
MOODLE = "Moodle"

# doejane_LATE_4711_90001_work.json, or anon_x7Kq2_90001_work.json
_CANVAS_FILE = re.compile(r".*?(?:^|_)(?P<user>anon_[^\W_]+|[0-9]+)_(?P<attachment>[0-9]{1,20})_")
# Jane Doe_51_assignsubmission_file, as a folder or as the start of a file's name
_MOODLE_PART = re.compile(r".*?_(?P<user>[0-9]+)_assignsubmission_file")


class Uploader(NamedTuple):
    site: str
    number: str  # the site's own, which students do not know
    feedback_name: str  # the name under which the site takes their feedback back
    attachment: int = 0  # Canvas numbers files in the order of their upload

    @property
    def label(self) -> str:
        return f"{self.site} {self.number}"

    @property
    def is_anonymous(self) -> bool:
        return self.number.startswith("anon_")


def uploader_of(file: str) -> Uploader | None:
    *folders, name = re.split(r"[/\\]", file)
    # The student chose the end of the name, so the first match is the site's.
    for folder in folders:
        if found := _MOODLE_PART.match(folder):
            return Uploader(MOODLE, found["user"], f"{folder}/feedback.txt")
    moodle = _MOODLE_PART.match(name)
    canvas = _CANVAS_FILE.match(name)
    if moodle and not (canvas and canvas.end() < moodle.end()):
        return Uploader(MOODLE, moodle["user"], f"{moodle[0]}_feedback.txt")
    if canvas:
        feedback_name = f"{canvas[0]}feedback.txt"
        return Uploader(CANVAS, canvas["user"], feedback_name, int(canvas["attachment"]))
    return None
