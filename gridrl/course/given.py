"""The tables that a question gives: its world's, a policy, settings, steps, and first estimates."""

from typing import NamedTuple

import numpy as np

from gridrl.course.quantity import Quantity
from gridrl.course.source import Source
from gridrl.course.stating import compares_entries, is_told_by_name, uses_a_policy
from gridrl.declaring import settings_caption
from gridrl.experiments.bandits import idle_limits, worded_caption
from gridrl.mdp.model import Array
from gridrl.reading import table_rows
from gridrl.settings.learners import SHARED
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move
from gridrl.worlds.episodes import COLUMNS, named_rows, read_episodes
from gridrl.worlds.policies import policy_table
from gridrl.worlds.roles.names import TERMINAL

MOST_ROWS = 60  # of a world's table that is written out
DIGITS = 10


class GivenTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    is_drawn: bool = False  # whether the question's figure shows the same


def given_tables(source: Source, quantity: Quantity) -> list[GivenTable]:
    world = source.shown_world
    tables = []
    if not world.places.form_a_map and not is_blindfolded(source):
        outcomes = _outcomes(world)
        if world.rules.is_bandit and compares_entries(source):  # nobody works with the exact means
            outcomes = outcomes._replace(is_drawn=True)
        tables.append(outcomes)
    policy = given_policy(source)
    if policy is not None:
        tables.append(_policy(world, policy))
    if compares_entries(source):
        tables.append(_entries(source))
    if source.is_given:
        tables += [_episodes(source), _first_estimates(source)]
    elif quantity.path and not quantity.given:
        tables.append(_path(world, list(quantity.path)))
    return [table for table in tables if table.rows]


def is_blindfolded(source: Source) -> bool:
    return source.question.page == "environment" and source.settings.environment.blindfold


def given_policy(source: Source) -> Array | None:
    """Its probabilities, (state, action). None if the question needs none, or a name tells it."""
    if not uses_a_policy(source):
        return None
    settings = source.plan.settings
    if is_told_by_name(settings["policy"]):
        return None
    return policy_table(source.world, settings["policy"], settings["seed"])


def is_drawn_as_arrows(world: AnyWorld, policy: Array) -> bool:
    is_deterministic = np.isin(policy[world.model.has_choice], (0, 1)).all()
    return world.places.form_a_map and bool(is_deterministic)


def _outcomes(world: AnyWorld) -> GivenTable:
    header, *rows = table_rows(world.file.as_text(MOST_ROWS), ",") or [[]]
    for row in rows:
        if row[2] == "None" and "None" not in world.places:
            row[2] = TERMINAL
    return GivenTable("The world", header, rows, is_drawn=world.layout.has_routes)


def _policy(world: AnyWorld, policy: Array) -> GivenTable:
    rows = []
    for s in np.flatnonzero(world.model.has_choice).tolist():
        taken = []
        for action, probability in zip(world.names.actions, policy[s], strict=True):
            if probability == 1:
                taken.append(action)
            elif probability > 0:
                taken.append(f"{action} with {number(probability, 6)}")
        rows.append([world.names.of(world.nonterminal[s]), ", ".join(taken)])
    header = [world.names.noun, "takes"]
    return GivenTable("The policy", header, rows, is_drawn_as_arrows(world, policy))


def _entries(source: Source) -> GivenTable:
    """The settings that Compare gives to all its entries are stated once."""
    first = source.entries[0]
    shared = {}
    for name in SHARED:
        values = [entry.settings.get(name) for entry in source.entries]
        if name in first.settings and values.count(values[0]) == len(values):
            shared[name] = values[0]

    rows = []
    for entry in source.entries:
        own = {name: value for name, value in entry.settings.items() if name not in shared}
        rows.append([entry.label, settings_caption(entry.learner, own)])
    for name in idle_limits(source.world, shared.get("total_steps")):
        shared.pop(name, None)
    caption = settings_caption(first.learner, shared).replace("seed ", "first seed ")
    rows.append(["All", worded_caption(source.world, caption)])
    return GivenTable("The agents", ["agent", "settings"], rows)


def _episodes(source: Source) -> GivenTable:
    world = source.settings.named_world
    episodes = read_episodes(world, source.settings.experience)
    shown_name = {world.names.stored(place): world.names.of(place) for place in world.places}
    rows = []
    for episode, state, action, reward, next_state in named_rows(world, episodes):
        paid = "" if reward is None else number(reward, DIGITS)
        next_name = shown_name.get(next_state, next_state)  # an end may be no place
        rows.append([str(episode), shown_name[state], action or "", paid, next_name])
    left_out = set()
    if len(episodes) == 1:
        left_out.add("episode")
    if not any(step.action for steps in episodes for step in steps):
        left_out.add("action")
    return _without(left_out, GivenTable("The steps, in order", list(COLUMNS), rows))


def _path(world: AnyWorld, moves: list[Move]) -> GivenTable:
    """A figure draws a repeated move once, and does not show the order of the moves."""
    rows = []
    for move in moves:
        end = move.arrival if move.next_state is None else move.next_state
        paid = number(move.reward, DIGITS)
        rows.append([world.names.of(move.state), move.action, paid, world.names.of(end)])
    return GivenTable("The steps, in order", list(COLUMNS[1:]), rows)


def _first_estimates(source: Source) -> GivenTable:
    """Only the states whose estimates do not all start at 0."""
    world = source.world
    _, settings = source.training
    if not isinstance(settings["initial_value"], list):
        return GivenTable("", [], [])
    table = world.places.by_state(np.reshape(settings["initial_value"], (*world.shape, -1)))
    is_q = table.shape[1] > 1
    rows = []
    for s in np.flatnonzero(table.any(axis=1)).tolist():
        estimates = [number(estimate, DIGITS) for estimate in table[s]]
        if is_q:
            estimates = list(np.where(world.model.allowed[s], estimates, ""))
        rows.append([world.names.of(world.nonterminal[s]), *estimates])
    columns = list(world.names.actions) if is_q else ["value"]
    return GivenTable("The first estimates", [world.names.noun, *columns], rows)


def _without(columns: set[str], table: GivenTable) -> GivenTable:
    kept = [index for index, name in enumerate(table.header) if name not in columns]
    header, *rows = ([row[index] for index in kept] for row in [table.header, *table.rows])
    return table._replace(header=header, rows=rows)
