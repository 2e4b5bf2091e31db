"""`gridrl key` and `gridrl mark`, which give a homework sheet's answers and its marks."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from gridrl.course.course_file import read_course
from gridrl.course.feedback import feedback
from gridrl.course.gradebook import crediting, folder, grades, report, upload
from gridrl.course.gradebook.by_hand import ByHand, Papers
from gridrl.course.gradebook.crediting import Submission
from gridrl.course.gradebook.gathering import File, gathered
from gridrl.course.gradebook.roster import Roster, column_name, read_roster
from gridrl.course.grading import Examiner, total
from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import Sheet, sheet_named, sheets
from gridrl.course.lessons import Lesson
from gridrl.errors import GridRLError, quote
from gridrl.progress import part, shown_when_long
from gridrl.progress import report as report_progress
from gridrl.reading import as_text, table_text
from gridrl.settings.homework import canonical_id, checked_id
from gridrl.wording import counted, listed


def _escaped(character: str) -> str:
    if character.isprintable():
        return character
    return character.encode("unicode_escape").decode()


def _say(line: object, stream: TextIO | None = None) -> None:
    """A file's name or an id may hold anything, and must not steer the terminal."""
    text = "".join(map(_escaped, str(line)))
    stream = stream or sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"
    printable = text.encode(encoding, "backslashreplace").decode(encoding)
    print(printable, file=stream, flush=True)


def _say_list(heading: str, lines: list[str]) -> None:
    if lines:
        _say(f"{heading}:")
    for line in lines:
        _say(f"    {line}")


def _course_with_homework(path: Path) -> dict[str, Lesson]:
    lessons = read_course(path)
    if not sheets(lessons):
        raise GridRLError(f"{path} has no chapter with homework = true.")
    return lessons


def _roster(options: Namespace, stream: TextIO) -> Roster | None:
    if not options.roster:
        if options.id_column or options.grade_column:
            raise GridRLError("A column is named, but there is no table. Give it with --roster.")
        return None
    roster = read_roster(options.roster, options.id_column)
    _say(roster.described(), stream)
    return roster


def _with_progress(students: list[str]) -> Iterator[str]:
    with shown_when_long():
        for index, student in enumerate(students):
            with part(index, len(students)):
                yield student
                report_progress(0, 1)


def _key(options: Namespace) -> None:
    lessons = _course_with_homework(options.course)
    students = list(options.students)
    if roster := _roster(options, sys.stderr):
        students += [member.id for member in roster.members if member.id]
        for member in roster.members:
            if not member.id:
                _say(f"{member.uploader} has no id there, and is left out.", sys.stderr)
    students = list(map(checked_id, students))
    if not students:
        raise GridRLError("Give the students' ids, or --roster.")
    sheet_names = [options.homework] if options.homework else sheets(lessons)
    examiners = [Examiner(sheet_named(lessons, name)) for name in sheet_names]

    rows = [("student", "question", "answer")]
    answers_to: dict[str, set[str]] = defaultdict(set)
    for student in _with_progress(students):
        for examiner in examiners:
            for question, posed in examiner.posed(student).items():
                rows.append((student, question, posed.key.answer))
                answers_to[question].add(posed.key.answer)

    for row in rows:
        line = table_text([map(as_text, row)])
        _say(line.rstrip("\n"))
    for question, answers in answers_to.items():
        if answers == {""}:
            _say(f"{question}: marked by hand", sys.stderr)
        else:
            different = counted(len(answers), "different answer")
            _say(f"{question}: {different} for {counted(len(students), 'student')}", sys.stderr)


def _files(options: Namespace) -> list[File]:
    given = [path.resolve() for path in (options.course, options.roster) if path]
    for name in (folder.GRADES, folder.BY_HAND, folder.UPLOAD):
        if (options.out / name).resolve() in given:
            raise GridRLError(f"The marks would replace {options.out / name}. Rename it.")

    def is_skipped(path: Path) -> bool:
        return path.resolve() in given or folder.is_output(path.absolute())

    return gathered(options.hand_ins, is_skipped)


def _sheet_to_mark(lessons: dict[str, Lesson], name: str | None, files: list[File]) -> Sheet:
    """The sheet of that name, or else the sheet that most of the hand-ins are for."""
    if not name:
        counts = Counter(content.homework for _, content in files if isinstance(content, HandIn))
        name = max(sheets(lessons), key=lambda sheet: counts[sheet])
    return sheet_named(lessons, name)


def _mark(options: Namespace) -> None:
    lessons = _course_with_homework(options.course)
    files = _files(options)
    sheet = _sheet_to_mark(lessons, options.homework, files)
    out = folder.MarksFolder(options.out, sheet.name)
    earlier = grades.earlier_grades(options.out / folder.GRADES, sheet)
    roster = _roster(options, sys.stdout)

    submissions, odd_files = crediting.submissions_for(sheet, files)
    credited = crediting.by_student(submissions, roster)
    chosen, repeats = crediting.one_each(credited)
    problems = odd_files + repeats + crediting.doubtful_ids(chosen, roster)
    if not chosen:
        _say_list("Needs a look", problems)
        raise GridRLError(f"There is no hand-in for {quote(sheet.name)} that can be marked.")

    examiner = Examiner(sheet, as_seen=options.as_seen)
    hand_ins = {student: submission.hand_in for student, submission in chosen.items()}
    automatic: Papers = {}
    for student in _with_progress(list(hand_ins)):
        automatic[student] = examiner.marked(hand_ins[student])
    by_hand = ByHand(options.out / folder.BY_HAND, sheet, examiner, hand_ins)
    papers = by_hand.applied_to(automatic, roster.students if roster else [])
    if by_hand.mistakes:
        _say_list(f"In {options.out / folder.BY_HAND}", by_hand.mistakes)
        raise GridRLError("Correct or remove those rows, and mark again. Nothing was written.")

    for line in report.class_report(sheet.name, list(papers.values())):
        _say(line)
    _say_edits(automatic, hand_ins, options.as_seen)
    _say_list("Differs from the last grades.csv", grades.differences(earlier, papers))
    _say_list("Needs a look", problems + by_hand.not_counted() + by_hand.lowered)
    for site in crediting.unchecked_sites(chosen, roster):
        _say(
            f"The typed ids are taken on trust. To check them against the uploaders, give {site}'s "
            "own table, unedited, as --roster."
        )
    _say_list("Marked by hand, with no hand-in", [each for each in papers if each not in chosen])
    if roster:
        present = {*credited, *papers}
        _say_list("Missing", [each for each in roster.students if each not in present])
        _say_list("Not on the roster", [each for each in papers if each not in roster.students])

    texts = {}
    for student, paper in papers.items():
        texts[student] = feedback(sheet.name, student, paper, _remarks(student, chosen))
    outputs = {folder.BY_HAND: by_hand.file(), folder.GRADES: grades.grades_file(sheet, papers)}
    for student, text in texts.items():
        outputs[folder.feedback_name(student)] = text.encode()
    final = {student: paper for student, paper in papers.items() if student not in by_hand.waiting}
    for_site = _upload(options, roster, sheet, final) | _feedback_zip(chosen, texts, final)
    out.write(outputs | for_site)

    written = listed([folder.GRADES, folder.BY_HAND, "feedback/", *for_site])
    _say(f"Wrote {written} in {options.out.resolve()}.")
    _say_waiting(by_hand.waiting)


def _say_edits(papers: Papers, hand_ins: dict[str, HandIn], as_seen: bool) -> None:
    marked = list(papers.values())
    _say_list("Changed since students saw it", report.changed_questions(marked, as_seen))
    _say_list(
        "Marked with the new points or tolerance, which students did not see",
        report.rescaled_questions(marked),
    )
    unrecorded = sum(1 for hand_in in hand_ins.values() if hand_in.answers and not hand_in.seen)
    if unrecorded:
        _say(
            f"In {counted(unrecorded, 'hand-in')} there is no record of what the questions "
            "showed, so an edit to the course file cannot be noticed there."
        )


def _say_waiting(waiting: dict[str, list[str]]) -> None:
    if not waiting:
        return
    counts = Counter(question for questions in waiting.values() for question in questions)
    lines = [f"{question}: {counted(count, 'answer')}" for question, count in counts.items()]
    _say_list(f"Waiting for your points in {folder.BY_HAND}", lines)
    _say(
        f"So the marks of {counted(len(waiting), 'student')} are not final, and are left out of "
        "the files for the site. Fill in the points, and mark again."
    )


def _remarks(student: str, chosen: dict[str, Submission]) -> list[str]:
    """For the top of a student's feedback."""
    if student not in chosen:
        return ["There was no hand-in, so these marks were given by hand."]
    submission = chosen[student]
    remarks = [f"From {submission.file}"]
    if submission.typed_id != canonical_id(student):
        typed = submission.hand_in.student
        remarks.append(f"It has the id {typed}, so it is marked against that id's numbers.")
    return remarks


def _upload(
    options: Namespace, roster: Roster | None, sheet: Sheet, papers: Papers
) -> dict[str, bytes]:
    """upload.csv by its name, or nothing."""
    if not roster:
        return {}
    column = upload.grade_column(roster, sheet.name, options.grade_column)
    if column is None:
        if roster.site:
            _say("For upload.csv, name the roster's column for this sheet with --grade-column.")
        return {}
    totals = {student: total(papers[student]) for student in roster.students if student in papers}
    if not totals:
        return {}
    _say(
        f"upload.csv has {counted(len(totals), 'total')} in {column_name(roster.header, column)}. "
        "--grade-column names another."
    )
    most = round(sum(marked.most for marked in next(iter(papers.values()))), 2)
    maximum = upload.site_maximum(roster, column)
    if maximum not in (None, most):
        _say(f"The sheet has {most:g} points, but on the site it has {maximum:g}. Make them agree.")
    return {folder.UPLOAD: upload.upload_file(roster, column, totals)}


def _feedback_zip(
    chosen: dict[str, Submission], texts: dict[str, str], papers: Papers
) -> dict[str, bytes]:
    """feedback.zip by its name, or nothing."""
    named: dict[str, str] = defaultdict(str)  # one uploader may have handed in for two ids
    for student, submission in chosen.items():
        if submission.uploader and student in papers:
            named[submission.uploader.feedback_name] += texts[student]
    if not named:
        return {}
    return {folder.FEEDBACK_ZIP: upload.feedback_zip(named)}


def _shared_parser(name: str, description: str) -> ArgumentParser:
    parser = ArgumentParser(prog=f"gridrl {name}", description=description)
    parser.add_argument("course", type=Path, metavar="COURSE.toml")
    parser.add_argument("--homework", metavar="CHAPTER", help="the sheet, if there are several")
    parser.add_argument("--roster", type=Path, metavar="FILE", help="ids, or the site's table")
    parser.add_argument("--id-column", metavar="HEADING", help="the roster's column of ids")
    return parser


def _key_parser() -> ArgumentParser:
    parser = _shared_parser("key", "Print each student's right answers as CSV.")
    parser.set_defaults(act=_key, grade_column=None)
    parser.add_argument("students", nargs="*", default=[], metavar="ID")
    return parser


def _mark_parser() -> ArgumentParser:
    parser = _shared_parser("mark", "Mark a folder or a zip of hand-ins.")
    parser.set_defaults(act=_mark)
    parser.add_argument("hand_ins", type=Path, metavar="FOLDER-OR-ZIP")
    parser.add_argument("--grade-column", metavar="HEADING", help="the roster's column to fill in")
    parser.add_argument("--out", type=Path, default=Path("marks"), metavar="FOLDER")
    parser.add_argument(
        "--as-seen", action="store_true", help="mark a changed question as the hand-in recorded it"
    )
    return parser


def main() -> None:
    name, *arguments = sys.argv[1:]
    # Subparsers would not let ids follow an option.
    parser = _key_parser() if name == "key" else _mark_parser()
    options = parser.parse_intermixed_args(arguments)
    try:
        options.act(options)
    except GridRLError as error:
        _say(error, sys.stderr)
        sys.exit(2)
