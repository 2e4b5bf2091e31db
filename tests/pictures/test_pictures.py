"""The manual shows exactly the pictures that the script makes."""

import re

from tests.pictures.subjects import PICTURES
from tests.serving import ROOT


def test_the_manual_the_folder_and_the_script_have_the_same_pictures():
    shown = set()
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"!\[.*?\]\((.+?)\)", page.read_text(encoding="utf-8")):
            shown.add(page.parent / target)

    folder = ROOT / "docs/pictures"
    made = {folder / name for name in PICTURES}
    assert shown == made
    assert set(folder.glob("[!.]*")) == made
