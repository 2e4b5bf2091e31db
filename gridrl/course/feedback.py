"""What a student is told about their marks, as plain text."""

from collections.abc import Sequence
from textwrap import indent

from gridrl.course.given import MOST_ROWS, GivenTable
from gridrl.course.grading import UNMARKED, Marked, total
from gridrl.course.maths import in_plain_text
from gridrl.course.posed import Posed

INDENT = "    "


def feedback(
    sheet_name: str, student: str, paper: list[Marked], remarks: Sequence[str] = ()
) -> str:
    most = sum(answer.most for answer in paper)
    heading = f"{sheet_name}, for {student}: {total(paper):g} of {most:g} points"
    parts = ["\n".join([heading, *remarks])]
    for number, answer in enumerate(paper, 1):
        lines = [f"{number}. {answer.title}: {answer.points:g} of {answer.most:g}"]
        if answer.posed:
            lines += _question(answer.posed)
        lines += _verdict(answer)
        parts.append("\n".join(filter(None, lines)))
    return _printable("\n\n".join(parts)) + "\n"


def _question(posed: Posed) -> list[str]:
    lines = [in_plain_text(posed.question.text), posed.about_world]
    world = posed.source.shown_world
    if posed.shows_world and world.places.form_a_map:
        lines.append(indent(world.file.as_text(MOST_ROWS), INDENT))
    lines += map(_table, posed.tables)
    lines.append(posed.about_method)
    if posed.form.is_authors_own:
        lines += [f"{INDENT}- {in_plain_text(label)}" for label in posed.quantity.options.values()]
    return [*lines, posed.form.how_near]


def _table(table: GivenTable) -> str:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [f"{table.title}:"]
    for row in rows:
        entries = [entry.ljust(width) for entry, width in zip(row, widths, strict=True)]
        lines.append(INDENT + "  ".join(entries).rstrip())
    return "\n".join(lines)


def _verdict(answer: Marked) -> list[str]:
    posed = answer.posed
    is_choice = posed is not None and posed.question.ask == "choice"
    written = in_plain_text(answer.answer) if is_choice else answer.answer
    lines = [_labelled("Your answer", written or "none")]
    if answer.changes:
        lines.append(f"The question was edited after you answered: {'; '.join(answer.changes)}.")
    if posed and not posed.form.needs_lecturer:
        lines += _marking(answer, posed)
    if answer.is_by_hand:
        lines.append("Your lecturer gave these points.")
    elif answer.flag and (answer.mistake == UNMARKED or not answer.changes):
        lines.append("Your lecturer has yet to look at this answer.")
    if answer.comment:
        lines.append(_labelled("Your lecturer's comment", answer.comment))
    return [*lines, in_plain_text(answer.why)]


def _marking(answer: Marked, posed: Posed) -> list[str]:
    key = posed.key
    solution = in_plain_text(key.solution) if posed.form.is_authors_own else key.solution
    lines = [solution, indent(key.table, INDENT), key.remark, answer.mark.remark]
    if answer.is_right or answer.mark.correct:
        return lines
    working = posed.working(answer.mark)
    if working:
        lines += ["Working:", indent("\n".join(working), INDENT)]
    return [answer.mark.hint, *lines]


def _labelled(label: str, text: str) -> str:
    """Further lines are indented, so that a student's words cannot pass for ours."""
    lines = text.splitlines()
    if len(lines) == 1:
        return f"{label}: {text}"
    return f"{label}:\n" + indent("\n".join(lines), INDENT)


def _printable(text: str) -> str:
    """An answer may hold anything, and must not steer a terminal or an editor."""
    return "".join(sign if sign.isprintable() or sign == "\n" else " " for sign in text)
