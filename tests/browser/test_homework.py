"""The example sheet, from a student's first click to the grades."""

import csv
import json
import re
import subprocess
import sys
from urllib.parse import urlsplit
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.browser.proxy import proxy_to
from tests.browser.visitor import Visitor
from tests.serving import SHEET

# Worked by hand from what each one's sheet states. 007101 leaves some out, and gets some wrong.
ANSWERS = {
    "007100": [
        "0.9",
        ["(3, 2)", "(2, 1)", "(4, 1)"],
        "1.25",
        {"cool": "3.2", "warm": "2.2"},
        {"empty": "order", "stocked": "sell"},
        "11.4",
        "3.63",
        "0.45",
        "Q-learning",
        {1, 2},
        *[None] * 4,
    ],
    "007101": ["2", None, None, None, None, None, None, None, "Q-learning", {1}, *[None] * 4],
}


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
            lambda s: s.homework.answers.get("bootstrapping", "").count("“"), len(answer)
        )
    elif isinstance(answer, dict):
        for label, text in answer.items():
            box = page.locator(".st-key-boxes").get_by_label(label, exact=True)
            if box.get_attribute("role") == "combobox":
                box.click()
                page.get_by_role("option", name=text).click()
            else:
                box.fill(text)
            student.expect(
                lambda s, line=f"{label}\t{text}": line in "".join(answers_of(s).values()), True
            )
    elif answer == "Q-learning":
        page.get_by_test_id("stRadio").get_by_text(answer).click()
    else:
        page.get_by_role("textbox", name="Your answer").fill(answer)
        page.keyboard.press("Enter")
    expect(page.get_by_text("Saved.")).to_be_visible()


def answers_of(settings):
    return settings.homework and settings.homework.answers


def go(student, number):
    bar = student.page.locator(".st-key-sheet-bar")
    bar.get_by_role("button", name=re.compile(rf"^{number}\b")).click()
    at_question(student, number)


def sign_in(student, student_id):
    student.page.get_by_role("textbox", name="Your student id").fill(student_id)
    student.button("Begin").click()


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


def test_answers_survive_back_and_a_reload_and_back_leaves_the_sheet(site, visit):
    student = visit(f"{site}/?homework=Sheet+1&student=s42")
    box = student.page.get_by_role("textbox", name="Your answer")
    box.fill("about half")
    expect(student.page.locator(".st-key-saved")).to_contain_text("is not a number")
    box.fill("0.8")  # and straight on, with no Enter
    go(student, 3)
    give(student, "1.5")
    saved = {"slipping": "0.8", "discounting": "1.5"}
    student.expect(answers_of, saved)
    student.page.reload()
    expect(box).to_have_value("1.5")
    student.travel(-1)
    at_question(student, 1)
    student.expect(answers_of, saved)
    student.travel(1)
    at_question(student, 3)
    student.travel(-2)
    assert student.page.url == "about:blank"


def test_two_tabs_a_closed_tab_an_older_file_and_forgetting(site, visit):
    link = f"{site}/?homework=Sheet+1"
    first = visit(f"{link}&student=s43")
    give(first, "0.1")
    first.button("Hand in").click()
    name, content = downloaded(first)
    assert json.loads(content)["answers"] == {"slipping": "0.1"}
    go(first, 3)
    second = visit(f"{link}&student=S43")
    expect(second.page.get_by_role("textbox", name="Your answer")).to_have_value("0.1")
    give(second, "0.2")
    give(first, "1.5")
    both = {"slipping": "0.2", "discounting": "1.5"}
    first.expect(answers_of, both)
    second.expect(answers_of, both)
    first.page.goto("about:blank")
    second.page.goto("about:blank")

    later = visit(link)
    file = {"name": name, "mimeType": "application/json", "buffer": content}
    later.page.locator("input[type=file]").set_input_files(file)
    expect(later.page.get_by_text("Which answers")).to_be_visible()
    later.button("Keep these").first.click()
    at_question(later, 1)
    later.expect(answers_of, both)

    later.button("Hand in").click()
    later.page.get_by_role("button", name="On a shared computer?").click()
    later.button("Forget my answers").click()
    expect(later.page.get_by_text("has forgotten your answers")).to_be_visible()
    later.travel(-1)
    expect(later.page.get_by_text("has forgotten your answers")).to_be_visible()
    assert "s43" not in later.page.evaluate("JSON.stringify(localStorage)")
    sign_in(later, "s43")
    at_question(later, 1)
    assert answers_of(later.settings) == {}


def test_every_form_of_answer_outlasts_its_session(site, context):
    with proxy_to(urlsplit(site).port) as network, context.new_page() as page:
        student = Visitor(page)
        page.goto(f"{network.address}/?homework=Sheet+1&student=s44")
        page.wait_for_function("window.gridrlArrived")
        box = page.get_by_role("textbox", name="Your answer")
        saved = page.locator(".st-key-saved p")
        give(student, "0.1")
        with student.losing_the_session(network):
            pass
        give(student, "0.2")
        student.expect(answers_of, {"slipping": "0.2"})

        def choose_a_cell():
            page.get_by_role("combobox").fill("(3, 2)")
            page.get_by_role("option", name="(3, 2)", exact=True).click()
            student.press("Escape")

        def tick_two():
            page.get_by_test_id("stCheckbox").nth(0).click()
            page.get_by_test_id("stCheckbox").nth(1).click()

        changes = [
            (1, lambda: box.fill("0.3"), "0.3"),
            (2, choose_a_cell, "(3, 2)"),
            (4, lambda: page.get_by_role("textbox", name="warm").fill("2"), "warm\t2"),
            (9, page.get_by_test_id("stRadio").get_by_text("Q-learning").click, "“Q-learning”"),
            (10, tick_two, "“$G_t$”\n“$R_{t+1} + \\gamma V(S_{t+1})$”"),
        ]
        wanted = []
        for number, change, answer in changes:
            go(student, number)
            with student.losing_the_session(network):
                change()
                expect(saved).to_be_hidden()
            wanted.append(answer)
            student.expect(lambda s: sorted(answers_of(s).values()), sorted(wanted))
            expect(saved).to_be_visible()


def test_on_a_phone_next_tells_of_an_unreadable_answer_and_opens_at_the_top(site, visit):
    student = visit(f"{site}/?homework=Sheet+1&student=s45")
    page = student.page
    page.set_viewport_size({"width": 390, "height": 600})
    go(student, 4)
    page.get_by_role("textbox", name="cool").fill("3")
    page.keyboard.press("Tab")
    page.keyboard.type("two")  # and straight on, with no pause
    student.button("Next").click()
    expect(page.locator(".st-key-saved")).to_contain_text("warm: 'two' is not a number")
    expect(page.locator(".st-key-saved")).to_contain_text("press Next again")
    student.button("Next").click()
    at_question(student, 5)
    expect(page.locator(".st-key-asked-5")).to_be_in_viewport(ratio=1)
    student.expect(answers_of, {"racing": "cool\t3\nwarm\ttwo"})


def test_words_are_saved_while_they_are_typed_with_no_pause(site, visit):
    student = visit(f"{site}/?homework=Sheet+1&student=s46")
    go(student, 14)
    words = "It is a contraction, so each sweep brings every value nearer."
    box = student.page.get_by_role("textbox", name="Your answer")
    box.press_sequentially(words[:45], delay=100)
    assert answers_of(student.settings), "nothing was saved meanwhile"
    box.press_sequentially(words[45:], delay=100)
    student.expect(answers_of, {"why": words})
    expect(box).to_have_value(words)
