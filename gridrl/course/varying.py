"""Giving one student's values to a lesson's settings."""

from collections.abc import Mapping
from typing import Any

from gridrl.course.variants import varied
from gridrl.errors import GridRLError, errors_at, quote
from gridrl.reading import table_text
from gridrl.settings.learners import SHARED, learner_parameters
from gridrl.settings.whole import Settings
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.episodes import COLUMNS, named_rows, read_episodes
from gridrl.worlds.walking import walk_on

REWARDS = "rewards"
MOST_VALUES = 100


def read_vary(content: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each list by its name. Those in the table of rewards are named as in "rewards.G"."""
    lists = dict(content)
    if isinstance(rewards := lists.get(REWARDS), dict):
        del lists[REWARDS]
        lists |= {f"{REWARDS}.{label}": values for label, values in rewards.items()}
    for name, values in lists.items():
        if not isinstance(values, list) or not 1 <= len(values) <= MOST_VALUES:
            raise GridRLError(f"{quote(name)} must be a list of 1 to {MOST_VALUES} values.")
    return lists


def vary(settings: Settings, page: str, values: Mapping[str, Any], variant: int) -> None:
    """Episodes that are given or were driven then pay what the varied world pays."""
    if not values and not variant:
        return
    before = settings.named_world
    for name, value in values.items():
        with errors_at(f"{name} = {quote(value)}"):
            _set(settings, page, name, value)
    settings.world = varied(settings.world, variant)
    after = settings.named_world
    if after.replace(gamma=before.gamma) == before:
        return
    if settings.experience:
        episodes = [
            [step._replace(reward=_repaid(before, after, *step)) for step in steps]
            for steps in read_episodes(before, settings.experience)
        ]
        settings.experience = table_text([COLUMNS, *named_rows(after, episodes)])
    settings.environment.walk = [
        move._replace(reward=_repaid(before, after, move.state, move.action, move.reward, to))
        for move in walk_on(before, settings.environment.walk)
        for to in [
            before.places.ending(move.arrival) if move.next_state is None else move.next_state
        ]
    ]


def _set(settings: Settings, page: str, name: str, value: Any) -> None:
    world, view = settings.world, settings.view(page)
    learners = {"compare": settings.learners.entries, "environment": [], "planning": []}
    chosen = learners[page] if page in learners else [settings.learners.on(page)]
    takers = [each for each in chosen if name in learner_parameters(each.algorithm)]
    if name in world.rules:
        settings.world = world.replace(**{name: value})
    elif name == "start":
        settings.world = world.editor.with_start(value)
    elif name.startswith(f"{REWARDS}."):
        settings.world = world.editor.with_reward(name.removeprefix(f"{REWARDS}."), value)
    elif name in view.plain and name in (*SHARED, "policy"):
        view.plain[name] = view.declared()[name].check(value)
    elif takers:
        for each in takers:
            each.given[name] = learner_parameters(each.algorithm)[name].check(value)
    else:
        own = ", a setting of its algorithm" * bool(chosen)
        raise GridRLError(f"Vary one of: {', '.join(world.rules)}, start, {REWARDS}{own}.")


def _rewards(world: AnyWorld, state: State, action: str | None, to: State) -> list[float]:
    """What each outcome that makes this step pays. A prediction's step may name no action."""
    if state not in world.places.state_index:
        return []
    allowed = world.model.actions[world.places.state_index[state]]
    taken = [
        a for a in allowed if action not in world.names.actions or world.names.actions[a] == action
    ]
    return [
        row.reward
        for a in taken
        for row in world.transitions(state, a)
        if (row.next_state == to)
        or (row.next_state is None and world.places.ending(row.arrival) == to)
    ]


def _repaid(
    before: AnyWorld, after: AnyWorld, state: State, action: Any, reward: Any, to: State
) -> Any:
    if reward is None:  # the step only names the next action
        return None
    old, new = (_rewards(world, state, action, to) for world in (before, after))
    if len(set(new)) == 1:
        return new[0]
    if reward in old and len(old) == len(new):
        return new[old.index(reward)]
    step = f"{action or 'a step'} from {before.names.of(state)} to {before.names.of(to)}"
    problem = "could pay several rewards" if new else "cannot happen"
    raise GridRLError(f"An episode has {step}, which {problem} in the varied world.")
