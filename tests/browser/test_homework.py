"""The example sheet, from a student's first click to the grades."""

import csv
import json
import subprocess
import sys
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests import serving

SHEET = serving.ROOT / "docs/homework.toml"
COURSE = {"GRIDRL_COURSE": str(SHEET)}
# Worked by hand from what each one's sheet states. 007101 leaves some out, and gets some wrong.
ANSWERS = {
    "007100": [
        "0.9",
        ["(3, 2)", "(2, 1)", "(4, 1)"],
        "1.25",
        "cool: 3.2\nwarm: 2.2",
        "empty: order\nstocked: sell",
        "11.4",
        "3.63",
        "0.45",
        "Q-learning",
        {1, 2},
    ],
    "007101": ["2", None, None, None, None, None, None, None, "Q-learning", {1}],
}


@pytest.fixture(scope="module")
def site():
    with serving.server(env=COURSE) as (url, _):
        yield url


def at_question(student, number):
    expect(student.page.locator(f".st-key-asked-{number}")).to_be_visible()
    student.settle()


def give(student, answer):
    page = student.page
    if isinstance(answer, list):
        for cell in answer:
            page.get_by_role("combobox").fill(cell)
            page.get_by_role("option", name=cell, exact=True).click()
            student.expect(lambda s, cell=cell: cell in s.homework.answers.get("landing", ""), True)
        page.keyboard.press("Escape")
    elif isinstance(answer, set):
        for place in answer:
            page.get_by_test_id("stCheckbox").nth(place).click()
            student.expect(
                lambda s, n=place: str(n + 1) in s.homework.answers.get("bootstrapping", ""), True
            )
    elif answer == "Q-learning":
        page.get_by_test_id("stRadio").get_by_text(answer).click()
    else:
        page.get_by_role("textbox", name="Your answer").fill(answer)
        page.keyboard.press("Enter")
    expect(page.locator(".st-key-saved")).to_have_text("Saved.")


def downloaded(student):
    with student.page.expect_download() as download:
        student.button("Download my answers").click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_two_students_do_the_sheet_and_are_marked(site, visit, tmp_path):
    files = []
    for student_id, answers in ANSWERS.items():
        student, heard = visit(f"{site}/?homework=Sheet+1"), []
        student.page.get_by_role("textbox", name="Your student id").fill(student_id)
        student.press("Enter")
        for number, answer in enumerate(answers, 1):
            at_question(student, number)
            if answer:
                give(student, answer)
            heard.append(student.page.locator("body").inner_text())
            student.button("Next").click()
        assert not any(word in "".join(heard) for word in ("Right.", "Not right", "Show the"))
        blank = student.page.get_by_text("Still blank.")
        expect(student.button("Download my answers")).to_be_visible()
        expect(blank).to_have_count(answers.count(None))
        files.append(downloaded(student))

    moodle = [f"A B_{at}_assignsubmission_file_/{name}" for at, (name, _) in enumerate(files)]
    canvas = [f"ba_LATE_{at}_77_{name}" for at, (name, _) in enumerate(files)]
    for names in moodle, canvas:
        with ZipFile(tmp_path / "all.zip", "w") as archive:
            for name, (_, content) in zip(names, files, strict=True):
                archive.writestr(name, content)
        command = [sys.executable, "-c", "import gridrl.command as c; c.main()", "mark", SHEET]
        subprocess.run([*command, tmp_path / "all.zip", "--out", tmp_path], check=True)
        grades = csv.DictReader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines())
        assert {row["student"]: row["total"] for row in grades} == {"007100": "14", "007101": "1"}


def test_answers_survive_back_a_reload_a_restart_and_their_file(site, visit, tmp_path):
    student = visit(f"{site}/?homework=Sheet+1&student=s42")
    box = student.page.get_by_role("textbox", name="Your answer")
    box.fill("about half")
    student.press("Enter")
    expect(student.page.locator(".st-key-saved")).to_contain_text("is not a number")
    box.fill("0.8")  # and straight on, with no Enter
    student.button("3").click()
    at_question(student, 3)
    give(student, "1.5")
    saved = {"slipping": "0.8", "discounting": "1.5"}
    student.expect(lambda settings: settings.homework.answers, saved)
    student.page.reload()
    expect(box).to_have_value("1.5")
    student.travel(-1)
    student.expect(lambda settings: settings.homework and settings.homework.answers, saved)

    with serving.server(env=COURSE) as (restarted, _):
        again = visit(f"{restarted}/?{urlsplit(student.page.url).query}")
        again.button("Hand in").click()
        _, content = downloaded(again)
        again.page.goto("about:blank")
    assert json.loads(content)["answers"] == saved

    (tmp_path / "work.json").write_bytes(content)
    later = visit(f"{site}/?homework=Sheet+1")
    later.page.locator("input[type=file]").set_input_files(tmp_path / "work.json")
    expect(later.page.get_by_role("textbox", name="Your answer")).to_have_value("0.8")
