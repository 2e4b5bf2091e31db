"""A lecturer's desk, for tests of `gridrl key` and `gridrl mark`."""

import csv
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

from gridrl import command

SMALL_COURSE = """
[off-policy]
chapter = "Sheet 1"
homework = true
title = "Off-policy"
page = "td"
question = { text = "Which?", ask = "choice", choices = ["SARSA", "Q"], correct = [2] }

[value]
title = "A value"
page = "planning"
preset = "aima"
vary = { gamma = [0.5, 0.8] }
question = { text = "What is it?", ask = "value", cell = [0, 1], sweep = 2, points = 2 }

[later]
chapter = "Sheet 2"
homework = true
title = "Later"
page = "td"
question = { text = "Which?", ask = "choice", choices = ["SARSA", "Q"], correct = [1] }
"""
RIGHT = {"off-policy": "2"}  # one point
WRONG = {"off-policy": "1"}
UNREADABLE = RIGHT | {"value": "élevé"}


def work(student, answers=RIGHT, homework="Sheet 1"):
    return json.dumps({"version": 1, "homework": homework, "student": student, "answers": answers})


def run(*arguments, status=0):
    """What the command prints, and what it prints on standard error."""
    out = StringIO()
    err = StringIO()
    ended_with = 0
    argv = ["gridrl", *map(str, arguments)]
    with patch.object(sys, "argv", argv), redirect_stdout(out), redirect_stderr(err):
        try:
            command.main()
        except SystemExit as stop:
            ended_with = stop.code
    assert ended_with == status, out.getvalue() + err.getvalue()
    return out.getvalue(), err.getvalue()


class Desk:
    def __init__(self, path, course=SMALL_COURSE):
        self.path = path
        self.out = path / "marks"
        self.course = path / "course.toml"
        self.course.write_text(course, encoding="utf-8")

    def roster(self, text):
        (self.path / "roster.csv").write_text(text, encoding="utf-8")
        return "--roster", self.path / "roster.csv"

    def mark(self, files, *flags, status=0):
        with ZipFile(self.path / "all.zip", "w", ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        arguments = ["mark", self.course, self.path / "all.zip", "--out", self.out, *flags]
        return "".join(run(*arguments, status=status))

    def rows(self, name, separator=","):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file, delimiter=separator))

    def totals(self):
        return {row[0]: row[-1] for row in self.rows("grades.csv")[1:]}

    def by_hand(self, separator=","):
        header, *rows = self.rows("by-hand.csv", separator)
        return [dict(zip(header, row, strict=True)) for row in rows]

    def save_by_hand(self, rows, separator=",", encoding="utf-8"):
        columns = list(dict.fromkeys(column for row in rows for column in row))
        self.out.mkdir(exist_ok=True)
        with (self.out / "by-hand.csv").open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, columns, delimiter=separator)
            writer.writeheader()
            writer.writerows(rows)

    def feedback(self, student):
        return (self.out / f"feedback/student-{student}.txt").read_text(encoding="utf-8")

    def zipped(self):
        with ZipFile(self.out / "feedback.zip") as archive:
            return {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}
