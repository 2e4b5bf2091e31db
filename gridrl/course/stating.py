"""Every rule, setting and convention that a question's answer depends on, in sentences."""

import numpy as np

from gridrl.algorithms import LEARNERS
from gridrl.course.quantity import Quantity
from gridrl.course.questions import ASKS, shows_values
from gridrl.course.source import Source
from gridrl.declaring import EXPLORATION, RULE_SETTINGS, in_effect, is_linear, settings_caption
from gridrl.experiments.planning import TOLERANCE
from gridrl.parameters import Values
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.policies import policy_names

STATES_NAMED = 12
_EXPLORING = (EXPLORATION.name, *RULE_SETTINGS.values())
_ANOTHER_EPSILON = 0.123456
_COUNTS = ("iterations", "sweeps")
_COUNTS_SWEEPS = (*_COUNTS, "first_sweep")


def about_world(world: AnyWorld) -> str:
    return " ".join(filter(None, [world.describe(), world.rules.conventions, world.names.note]))


def about_method(source: Source, quantity: Quantity) -> list[str]:
    """How the planner or the learner goes about it."""
    form = ASKS[source.question.ask].form
    if form.is_authors_own:
        return _learner(source, quantity) if source.is_given else []
    if compares_entries(source):
        return [_runs(source)]
    if source.learns:
        return _learner(source, quantity) if "entry" in source.reads else []
    return [*_planner(source), *_policy(source), *_greedy(source)]


def uses_a_policy(source: Source) -> bool:
    """Whether the answer depends on a policy that a planner evaluates, or starts from."""
    question = source.question
    if source.learns or not ("policy" in source.reads or question.ask in _COUNTS_SWEEPS):
        return False
    return source.plan.method == "evaluation" or _has_rounds(source)


def uses_policy_of_view(source: Source) -> bool:
    """Whether the answer depends on the policy that is chosen on the question's page."""
    question = source.question
    if question.page == "environment":
        return question.ask == "episode_return" and source.settings.environment.driver == "policy"
    has_own_policy = "policy" in source.reads and source.own_policy is not None
    return uses_a_policy(source) and not has_own_policy


# Planning


def _iterates(source: Source) -> bool:
    question = source.question
    after_a_sweep = "sweep" in source.reads and question.sweep is not None
    return after_a_sweep or question.ask in _COUNTS_SWEEPS


def _has_rounds(source: Source) -> bool:
    return _iterates(source) and source.plan.method == "policy_iteration"


def _planner(source: Source) -> list[str]:
    if not _iterates(source):
        return []
    settings = source.plan.settings
    ask = source.question.ask
    if not _has_rounds(source):
        method = "Value iteration" if source.plan.method == "value_iteration" else "Evaluation"
        sentences = [f"{method} starts with every value at 0.", _order_of_sweeps(source)]
        if ask in _COUNTS:
            sentences.append(f"It {TOLERANCE.describe(settings['tolerance'])}. That sweep counts.")
        return sentences

    actions = listed(source.world.names.actions[:STATES_NAMED])
    sentences = [
        "Round 1 of policy iteration evaluates the first policy. Each later round improves the "
        "policy, and evaluates it.",
        "Improvement keeps an action that ties for the best. Otherwise it takes the first of the "
        f"best, in the order {actions}.",
    ]
    if "tolerance" in settings:
        stops = TOLERANCE.describe(settings["tolerance"])
        sentences.append("Evaluation starts from the last round's values, or from 0 in round 1.")
        sentences.append(f"It {stops}.")
        sentences.append(_order_of_sweeps(source))
    if ask in _COUNTS:
        sentences.append("The rounds end with the first policy that cannot be improved.")
    return sentences


def _order_of_sweeps(source: Source) -> str:
    world = source.world
    if not source.plan.settings["in_place"]:
        return "Each sweep uses only the values of the sweep before."
    if world.places.form_a_map:
        return "Sweeps are in place, row by row from the top left."
    states = world.names.list_of(world.nonterminal, STATES_NAMED)
    return f"Sweeps are in place, in the order {states}."


def _policy(source: Source) -> list[str]:
    """A policy with no such sentence is given as a table."""
    if not uses_a_policy(source):
        return []
    policy = source.plan.settings["policy"]
    name = "The first policy" if _has_rounds(source) else "The policy"
    if policy == "uniform":
        return [f"{name} takes each allowed action equally often."]
    if is_told_by_name(policy):
        return [f"{name} is “{policy_names(source.world)[str(policy)].lower()}”."]
    return ["It starts from the given policy."] if _has_rounds(source) else []


def is_told_by_name(policy: object) -> bool:
    """A seed tells nothing to a student who works by hand, so random arrows are written out."""
    return isinstance(policy, str | int) and policy != "random"


def _greedy(source: Source) -> list[str]:
    if ASKS[source.question.ask].needs != "policy":
        return []
    sentences = []
    if _has_rounds(source):
        sentences.append("Give the actions of the policy that this round evaluates.")
    elif shows_values(source.question):
        sentences.append(
            "A greedy action is best when you look one step ahead to the values shown."
        )
    elif source.plan.method == "evaluation":
        sentences.append(
            "A greedy action is best when you look one step ahead to that policy's values."
        )
    if source.question.ask == "cells":
        sentences.append("An action that ties for the best is greedy.")
    else:
        sentences.append("Where actions tie, any of them is right.")
    return sentences


# Learning


def compares_entries(source: Source) -> bool:
    if ASKS[source.question.ask].form.is_authors_own:
        return False
    return "measure" in source.reads and "entry" not in source.reads


def _runs(source: Source) -> str:
    seeds = source.settings.compare.seeds
    if seeds == 1:
        return "Each agent is trained once."
    return f"Each agent is trained {seeds:,} times, and its results are averaged."


def _learner(source: Source, quantity: Quantity) -> list[str]:
    algorithm, _ = source.training
    learner = LEARNERS[algorithm]
    settings = _settings_that_matter(source, quantity)
    initial_value = settings.pop("initial_value", None)
    sentences = []
    if caption := settings_caption(learner, settings):
        sentences.append(f"{source.learner}: {caption}.")
    if source.question.page == "compare" and source.question.ask == "score":
        sentences.append(f"It runs on {counted(source.settings.compare.seeds, 'seed')}.")
    if initial_value is None:  # the answer is not one of its estimates
        return sentences

    if isinstance(initial_value, list):
        sentences.append("Each estimate starts as in the table, or else at 0.")
    else:
        sentences.append(f"Every estimate starts at {number(initial_value)}.")
    if str(settings.get("alpha")).startswith(("1/n", "n^")) and not is_linear(settings):
        sentences.append("In α, n counts the updates of that estimate, including this one.")
    learns_q = not (learner.predicts or learner.learns_policy)
    if learns_q and ASKS[source.question.ask].needs == "values":
        sentences.append("A state's value is its greatest Q.")
    uses_returns = learner.family == "monte_carlo" or "n" in settings
    if source.is_given and uses_returns and _is_cut_short(source):
        sentences.append("If an episode is cut short, an estimate replaces the rest of its return.")
    return sentences


def _is_cut_short(source: Source) -> bool:
    last_steps = [steps[-1] for steps in source.given_episodes]
    return any(
        reward is None or next_state in source.world.places.state_index
        for _, _, reward, next_state in last_steps
    )


def _settings_that_matter(source: Source, quantity: Quantity) -> Values:
    algorithm, every_setting = source.training
    settings = in_effect(LEARNERS[algorithm], every_setting)
    if quantity.depends_on is not None:
        return {name: value for name, value in settings.items() if name in quantity.depends_on}
    if not source.is_given:
        return settings
    # The steps are given, so what would have chosen them matters only if the updates use it too.
    idle = set()
    if not source.run.arbitrary:
        idle.add("seed")
    if settings.get("behaviour") is None:
        idle |= {"policy", "behaviour"}
    if "epsilon" in every_setting and not _updates_use_exploration(source):
        idle.update(_EXPLORING)
    return {name: value for name, value in settings.items() if name not in idle}


def _updates_use_exploration(source: Source) -> bool:
    """Expected SARSA's updates do. To find out for any algorithm, it tries another ε."""
    algorithm, settings = source.training
    changes = {EXPLORATION.name: EXPLORATION.default, "epsilon": _ANOTHER_EPSILON}
    other = source.trained(algorithm, settings | changes)
    return not np.array_equal(other.by_state.q, source.run.by_state.q, equal_nan=True)
