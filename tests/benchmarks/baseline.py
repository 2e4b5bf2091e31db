"""The first release, unpacked from git, to time beside today's code in the same run."""

import subprocess
import sys
import tarfile
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.serving import ROOT

COMMIT = "b76e037"


@cache
def _unpacked():
    folder = TemporaryDirectory()
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder.name, filter="data")
    return folder


def first_release():
    return Path(_unpacked().name)


def output(code, folder=ROOT):
    """What this code prints in a new process, with that folder's gridrl."""
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True)
