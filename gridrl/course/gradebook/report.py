"""What `mark` reports about the whole class."""

from collections import Counter
from collections.abc import Iterable

from gridrl.course.grading import Marked, total
from gridrl.wording import counted, number

MOST_NAMED = 3


def _by_question(papers: list[list[Marked]]) -> dict[str, list[Marked]]:
    return {answers[0].name: list(answers) for answers in zip(*papers, strict=True)}


def _commonest(texts: Iterable[str]) -> list[str]:
    counts = Counter(filter(None, texts))
    return [f"    {count} x {text}" for text, count in counts.most_common(MOST_NAMED)]


def _mean(answers: list[Marked], students: int) -> str:
    most = sum(marked.most for marked in answers) / students
    return f"mean {number(total(answers) / students, 3)} of {most:g}"


def class_report(sheet_name: str, papers: list[list[Marked]]) -> list[str]:
    """How the class did on each question, and its commonest mistakes."""
    students = len(papers)
    everything = [marked for paper in papers for marked in paper]
    lines = [f"{sheet_name}: {counted(students, 'student')}, {_mean(everything, students)}"]
    for question, answers in _by_question(papers).items():
        right = sum(marked.is_right for marked in answers)
        lines.append(f"{question}: {right} of {students} right, {_mean(answers, students)}")
        lines += _commonest(marked.mistake for marked in answers)
    return lines


def changed_questions(papers: list[list[Marked]], as_seen: bool) -> list[str]:
    lines = []
    for question, answers in _by_question(papers).items():
        changed = [marked for marked in answers if marked.changes]
        if not changed:
            continue
        lines.append(f"{question}: {counted(len(changed), 'answer')} to an earlier form of it")
        changes = [change for marked in changed for change in marked.changes]
        lines += _commonest(changes)
        others = len(set(changes)) - MOST_NAMED
        if others > 0:
            lines.append(f"    and {counted(others, 'other change')}")
    if lines and as_seen:
        lines.append("They are marked as each hand-in recorded them. The rest are in by-hand.csv.")
    elif lines:
        lines.append("They are marked against the present file, and listed in by-hand.csv.")
        lines.append("If these edits are yours, --as-seen marks each question as it was seen.")
    return lines


def rescaled_questions(papers: list[list[Marked]]) -> list[str]:
    lines = []
    for question, answers in _by_question(papers).items():
        counts = Counter(change for marked in answers for change in marked.rescaled)
        for change, count in counts.most_common():
            lines.append(f"{question}: {change} ({counted(count, 'hand-in')})")
    return lines
