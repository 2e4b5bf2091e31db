"""Whose each hand-in is. The site knows who uploaded it, while anyone can type any id."""

from collections import defaultdict
from typing import NamedTuple

from gridrl.course.gradebook.gathering import File
from gridrl.course.gradebook.roster import Roster, column_name
from gridrl.course.gradebook.uploaders import Uploader, uploader_of
from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import Sheet
from gridrl.errors import GridRLError, quote
from gridrl.settings.homework import canonical_id
from gridrl.wording import listed


class Submission(NamedTuple):
    file: str
    hand_in: HandIn
    uploader: Uploader | None

    @property
    def typed_id(self) -> str:
        return canonical_id(self.hand_in.student)


def submissions_for(sheet: Sheet, files: list[File]) -> tuple[list[Submission], list[str]]:
    """The hand-ins for this sheet, and a line for each other file."""
    submissions = []
    problems = []
    for name, content in files:
        if isinstance(content, GridRLError):
            problems.append(f"{name}: {content}")
        elif content.homework != sheet.name:
            problems.append(
                f"{name}: It is for {quote(content.homework)}, not {quote(sheet.name)}."
            )
        else:
            submissions.append(Submission(name, content, uploader_of(name)))
            for question in sorted(content.answers.keys() - sheet.lessons.keys()):
                problems.append(f"{name}: The sheet has no question {quote(question)}.")
    return submissions, problems


def by_student(submissions: list[Submission], roster: Roster | None) -> dict[str, list[Submission]]:
    """In order of id, as the roster spells it."""
    members = roster.members if roster else []
    site = roster.site if roster else ""
    student_of = {member.uploader: member.student for member in members}
    spelling = {canonical_id(member.student): member.student for member in members}
    uploaders = _uploaders_by_typed_id(submissions)

    credited = defaultdict(list)
    for submission in submissions:
        uploader = submission.uploader
        student = spelling.setdefault(submission.typed_id, submission.hand_in.student)
        if uploader and uploader.label in student_of:
            student = student_of[uploader.label]
        elif uploader:
            # Where the id may be someone else's, the uploader gets a row of their own.
            is_stranger = uploader.site == site and not uploader.is_anonymous
            if is_stranger or len(uploaders[submission.typed_id]) > 1:
                student = f"{student} ({uploader.label})"
        credited[student].append(submission)
    return {student: credited[student] for student in sorted(credited, key=canonical_id)}


def _uploaders_by_typed_id(submissions: list[Submission]) -> dict[str, set[str]]:
    uploaders = defaultdict(set)
    for submission in submissions:
        if submission.uploader:
            uploaders[submission.typed_id].add(submission.uploader.label)
    return uploaders


def one_each(credited: dict[str, list[Submission]]) -> tuple[dict[str, Submission], list[str]]:
    """The file to mark for each student, and a line for each student who has several."""
    chosen = {}
    problems = []
    for student, submissions in credited.items():
        submission, outcome = _choice(student, submissions)
        if submission:
            chosen[student] = submission
        if len(submissions) > 1:
            files = listed([each.file for each in submissions])
            problems.append(f"{files}: These are all from {quote(student)}. {outcome}")
    return chosen, problems


def _attachment(submission: Submission) -> int:
    return submission.uploader.attachment if submission.uploader else 0


def _choice(student: str, submissions: list[Submission]) -> tuple[Submission | None, str]:
    own = [each for each in submissions if each.typed_id == canonical_id(student)]
    if own and own != submissions:
        submission, outcome = _choice(student, own)
        if len(own) == 1:
            return submission, f"Only {own[0].file} has their id, so it is marked."
        return submission, f"Only files with their id count. {outcome}"
    # Among equals, a file from the site is best, as feedback can go back under its name.
    newest = max(submissions, key=lambda each: (_attachment(each), each.uploader is not None))
    work = (newest.typed_id, newest.hand_in.answers)
    if all((each.typed_id, each.hand_in.answers) == work for each in submissions):
        return newest, "They are alike, and marked once."
    if all(map(_attachment, submissions)):
        return newest, f"The last upload, {newest.file}, is marked."
    return None, "They differ, so none is marked. Remove all but one."


def doubtful_ids(chosen: dict[str, Submission], roster: Roster | None) -> list[str]:
    """A line for each hand-in whose typed id may not be its uploader's."""
    submissions = list(chosen.values())
    known = {member.uploader for member in roster.members} if roster else set()
    uploaders = _uploaders_by_typed_id(submissions)
    # A table that lacks the ids altogether would make every hand-in look doubtful.
    ids = set(map(canonical_id, roster.students)) if roster else set()
    has_ids = any(submission.typed_id in ids for submission in submissions)

    lines = []
    if roster and not has_ids:
        lines.append("None of the typed ids is on the roster, so they cannot be checked.")
    for student, submission in chosen.items():
        if not submission.uploader or canonical_id(student) == submission.typed_id:
            continue
        typed = f"{submission.file}: It has the id {quote(submission.hand_in.student)}"
        is_shared = len(uploaders[submission.typed_id]) > 1
        if submission.uploader.label not in known:
            if is_shared:
                reason = "as has another uploader's"
            else:
                reason = "but its uploader is not on the roster"
            line = f"{typed}, {reason}. It is marked apart, as {quote(student)}."
            lines.append(f"{line} To find its student, give the site's latest table as --roster.")
        elif has_ids or is_shared:
            line = f"{typed}, but {quote(student)} uploaded it, and gets its marks."
            lines.append(line + _twins(submission, chosen))
    return lines + _several_ids(chosen) + _wrong_column(submissions, roster)


def unchecked_sites(chosen: dict[str, Submission], roster: Roster | None) -> list[str]:
    """The sites that name uploaders, but whose table is not there to say who those are."""
    sites = {each.uploader.site for each in chosen.values() if each.uploader}
    if roster:
        sites.discard(roster.site)
    return sorted(sites)


def _several_ids(chosen: dict[str, Submission]) -> list[str]:
    students_of = defaultdict(list)
    for student, submission in chosen.items():
        if submission.uploader:
            students_of[submission.uploader.label].append(quote(student))
    return [
        f"One uploader, {uploader}, handed in for {listed(students)}. Each is marked."
        for uploader, students in students_of.items()
        if len(students) > 1
    ]


def _twins(submission: Submission, chosen: dict[str, Submission]) -> str:
    twins = [
        quote(student)
        for student, other in chosen.items()
        if other is not submission
        and other.typed_id == submission.typed_id
        and other.hand_in.answers == submission.hand_in.answers
    ]
    if twins:
        return f" Its answers are the same as those of {listed(twins)}."
    return ""


def _wrong_column(submissions: list[Submission], roster: Roster | None) -> list[str]:
    if not roster:
        return []
    better = roster.better_id_column([each.hand_in.student for each in submissions])
    if better is None:
        return []
    column = column_name(roster.header, better)
    return [f"More of the typed ids are in {column} of the roster. Name it with --id-column."]
