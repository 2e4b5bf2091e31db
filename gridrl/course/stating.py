"""All that a question's answer depends on, in words, for one who cannot see the sidebar."""

from gridrl.algorithms import LEARNERS
from gridrl.course.questions import ASKS, reads
from gridrl.course.source import Source
from gridrl.declaring import settings_caption
from gridrl.wording import counted

MOST_ROWS = 60  # of a table that is written out


def stated(source: Source, with_world: bool, in_full: bool = False) -> list[str]:
    """With `in_full`, also what a page would draw or show as a table."""
    question, world = source.question, source.world
    options = [f"{place}: {text}" for place, text in enumerate(question.choices, 1) if in_full]
    if not with_world:
        return options
    lines = [f"{world.describe()} {world.naming_note}".strip()]
    if source.learns and question.ask != "choice":
        lines += _learners(source)
    elif question.page == "planning" and question.ask in ("iterations", "sweeps", "first_sweep"):
        lines.append(
            f"{source.plan.method.replace('_', ' ').capitalize()}: {source.plan.caption()}."
        )
    elif "sweep" in reads(question) and source.plan.method == "policy_iteration" and question.sweep:
        lines.append(f"Policy iteration: {source.plan.caption()}.")
    elif source.plan.settings.get("policy") == "random":
        lines.append(f"The arrows are drawn with seed {source.plan.settings['seed']}.")
    if in_full:
        given = ASKS[question.ask].pose(source).given
        lines += [world.as_text(MOST_ROWS).strip(), *given_tables(source), given]
    return lines + options


def _learners(source: Source) -> list[str]:
    if source.question.page != "compare":
        algorithm, settings = source.training
        return [f"{source.learner}: {settings_caption(LEARNERS[algorithm], settings)}."]
    lines = [f"{e.label}: {settings_caption(e.learner, e.settings)}." for e in source.entries]
    return [*lines, f"Each runs on {counted(source.settings.compare.seeds, 'seed')}."]


def given_tables(source: Source) -> list[str]:
    settings = source.settings
    if settings.view(source.question.page).plain.get("source") != "given":
        return []
    return [text.strip() for text in (settings.experience, settings.starting_table) if text.strip()]
