"""All that a question's answer depends on, in words, for one who cannot see the sidebar."""

from gridrl.algorithms import LEARNERS
from gridrl.course.questions import ASKS, reads
from gridrl.course.source import Source
from gridrl.declaring import settings_caption
from gridrl.settings.requests import plan_caption
from gridrl.wording import counted
from gridrl.worlds.policies import policy_table

MOST_ROWS = 60  # of a table that is written out


def stated(source: Source, with_world: bool, in_full: bool = False) -> list[str]:
    """With `in_full`, also what a page would draw or show as a table."""
    question, world = source.question, source.world
    options = [f"{place}: {text}" for place, text in enumerate(question.choices, 1) if in_full]
    if not with_world:
        return options
    lines = [f"{world.describe()} {world.names.note}".strip()]
    if question.ask != "choice":
        lines += _learners(source) if source.learns else _planner(source)
    if in_full:
        given = ASKS[question.ask].pose(source).given
        lines += [world.file.as_text(MOST_ROWS).strip(), *given_tables(source), given]
    return lines + options


def _planner(source: Source) -> list[str]:
    plan, question, world = source.plan, source.question, source.world
    counts = question.ask in ("iterations", "sweeps", "first_sweep")
    method = plan.method.replace("_", " ").capitalize()
    if counts or (question.sweep and plan.method == "policy_iteration"):
        lines = [f"{method}: {plan_caption(plan)}."]
    elif "sweep" in reads(question) and plan.method == "evaluation":
        lines = [f"The policy is “{plan.settings['policy']}”."]
    else:
        return []
    if plan.settings.get("policy") == "random":  # a seed tells nothing to one who works by hand
        chosen = policy_table(world, "random", plan.settings["seed"]).argmax(axis=1)
        actions = [
            world.names.actions[chosen[world.places.state_index[state]]]
            for state in world.nonterminal
        ]
        pairs = map("{} in {}".format, actions, map(world.names.of, world.nonterminal))
        lines.append(f"That policy takes {', '.join(pairs)}.")
    return lines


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
