"""Trying each version of a lesson's question, and telling its author what is wrong."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from gridrl.course.flaws import Flaw, flaws_of
from gridrl.course.forms.base import Key
from gridrl.course.lessons import Lesson
from gridrl.course.posed import Posed
from gridrl.course.varying import Picks, mispaid_step
from gridrl.course.versions import VARIANTS_TRIED, count_versions, versions_to_try
from gridrl.errors import GridRLError, quote
from gridrl.wording import counted

# Finds what a question's figure fails to show. It is passed in, as only the charts can tell.
FigureFlaws = Callable[[Posed], Iterator[Flaw]]
Found = list[tuple[Picks, Flaw]]  # one flaw, in each version that has it

_MISPAID = (
    "Only some students get a given step's reward as you typed it. "
    "Type the reward that the world pays."
)


@dataclass
class Audit:
    """Each is in words for the lesson's author."""

    answer: str = ""  # of the first version that has one
    tried: str = ""
    faults: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def audit(lesson: Lesson, budget: int | None, figure_flaws: FigureFlaws) -> Audit:
    report = Audit()
    versions = versions_to_try(lesson)
    answers = set()
    found: dict[str, Found] = defaultdict(list)  # by the flaw's text
    is_repaid = False  # whether any version's given steps pay what its own world pays
    as_typed: Found = []  # the versions whose steps keep a reward that their world does not pay
    for picks in versions:
        try:
            posed = lesson.posed(picks, budget=budget)
            answers.add(posed.key.answer)
        except GridRLError as error:
            flaws = [Flaw(lesson.unmarkable(error))]
        else:
            report.answer = report.answer or told(lesson, posed.key, picks)
            flaws = [*flaws_of(posed), *figure_flaws(posed)]
            given = posed.source.settings.experience
            if given != lesson.experience:
                is_repaid = True
            elif given and (step := mispaid_step(posed.source.settings)):
                as_typed.append((picks, Flaw(_MISPAID, detail=step)))
        for text, flaw in {flaw.text: flaw for flaw in flaws}.items():
            found[text].append((picks, flaw))

    if is_repaid and as_typed:
        found[_MISPAID] = as_typed

    report.tried = _tried(lesson, len(versions), len(answers))
    faults = [cases for cases in found.values() if _flaw(cases).is_fault]
    remarks = [cases for cases in found.values() if not _flaw(cases).is_fault]
    for text in _in_words(faults, len(versions)):
        names_lesson = text.startswith(f"Lesson {quote(lesson.name)}")
        report.faults.append(text if names_lesson else f"Lesson {quote(lesson.name)}: {text}")
    report.remarks = _in_words(remarks, len(versions))
    if lesson.question.get("ask") == "number" and lesson.shows_world and len(versions) > 1:
        report.remarks.append(
            "Its world varies by student, but its answer is fixed. Check it for every version."
        )
    return report


def told(lesson: Lesson, key: Key, picks: Picks) -> str:
    version = f", with {_values(picks)}" if picks else ""
    return f"Lesson {quote(lesson.name)}{version}: {key.solution}\n{key.table}".strip()


def _values(picks: Picks) -> str:
    return "; ".join(f"{name} = {value}" for name, value in picks.items())


def _tried(lesson: Lesson, versions: int, answers: int) -> str:
    total = count_versions(lesson)
    if total == 1:
        return "It has one version."
    if versions < total:
        text = f"Tried a sample of {versions:,} of {total:,} versions, which holds every value"
    else:
        text = f"Tried {versions:,} versions"
    if lesson.question.get("variants"):
        text += f", on variants 0 to {VARIANTS_TRIED - 1}"
    if lesson.question.get("ask") == "text":
        return f"{text}."
    return f"{text}: {counted(answers, 'different answer')}."


def _flaw(cases: Found) -> Flaw:
    _, flaw = cases[0]
    return flaw


def _in_words(found: list[Found], versions: int) -> list[str]:
    """Of the known mistakes, only the one that most versions let pass is spelt out."""
    texts = [_with_versions(cases, versions) for cases in found if not _flaw(cases).mistake]
    of_mistakes = [cases for cases in found if _flaw(cases).mistake]
    if of_mistakes:
        text = _with_versions(max(of_mistakes, key=len), versions)
        others = len({_flaw(cases).mistake for cases in of_mistakes}) - 1
        if others:
            text += f" {counted(others, 'other known mistake')} can pass too."
        texts.append(text)
    return texts


def _with_versions(cases: Found, versions: int) -> str:
    picks, flaw = cases[0]
    if versions == 1:
        return f"{flaw.text} Here {flaw.detail}." if flaw.detail else flaw.text
    example = _values(picks)
    if flaw.detail:
        example += f", where {flaw.detail}"
    return f"{flaw.text} This holds in {len(cases):,} of {versions:,} versions, such as {example}."
