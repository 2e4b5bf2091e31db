"""How an MDP takes the edits that any world can."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gridrl.errors import GridRLError, Unfair
from gridrl.wording import listed, number
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.names import Name, State, loosely, text_of
from gridrl.worlds.roles.editor import Editor, Painted, RewardChange
from gridrl.worlds.tables.rows import numbered_rows

if TYPE_CHECKING:
    from gridrl.worlds.tables.world import MDP


class TableEditor(Editor):
    menu = "MDPs"

    def __init__(self, world: "MDP") -> None:
        self._world = world

    def with_rewards(self, changed: RewardChange) -> "MDP":
        """Equal rewards stay equal, and a reward of 0 stays 0."""
        rows = self._world.rows
        distinct, index_by_row = np.unique(rows.reward, return_inverse=True)
        new = [changed(repr(reward), reward) if reward else reward for reward in distinct.tolist()]
        return self._world.replace(rows=replace(rows, reward=np.array(new)[index_by_row]))

    def with_reward(self, label: str, reward: float) -> "MDP":
        """A label may leave the next state out, if all of the action's outcomes pay alike."""
        world = self._world
        wanted = loosely(label)
        replaced = set()
        rows = []
        for state, action, to, probability, paid, *deviation in world.rows.named():
            if wanted in (_label_of(state, action), _label_of(state, action, to)):
                replaced.add(paid)
                paid = reward
            rows.append([state, action, to, probability, paid, *deviation])
        if not replaced:
            raise GridRLError(
                'No row has that name. Write "state, action" or "state, action, next state".'
            )
        if len(replaced) > 1:
            rewards = listed([number(paid) for paid in sorted(replaced)[:5]])
            raise Unfair(
                f"Its outcomes pay {rewards}, and this would give them all the same reward. Name "
                'one outcome, as "state, action, next state".'
            )
        return world.replace(rows=numbered_rows(rows, world.states, world.actions))

    def with_start(self, place: State) -> "MDP":
        return self._world.replace(start=place)

    def with_naming(self, scheme: str) -> "MDP":
        return self._world

    def lost_in(self, edited: AnyWorld) -> str:
        start = self._world.start
        if start is None or edited.file.written == self._world.file.written:
            return ""
        if getattr(edited, "start", None) == start:
            return ""
        return f"The start has no rows, so it is now {edited.names.of(edited.nonterminal[0])}."

    def fitted_policy(self, painted: Painted) -> dict[str, str]:
        world = self._world
        names = world.names
        chosen = painted if isinstance(painted, dict) else {}
        policy = {}
        for state, actions in zip(world.nonterminal, world.model.actions, strict=True):
            name = names.stored(state)
            allowed = [names.actions[a] for a in actions]
            action = chosen.get(name) or chosen.get(names.of(state), "")
            policy[name] = action if action in allowed else allowed[0]
        return policy

    def paint_policy(self, painted: Painted, places: Iterable[State], action: str) -> Painted:
        world = self._world
        chosen = dict(painted) if isinstance(painted, dict) else {}
        for place in places:
            if place in world.places.state_index:
                # This raises an error if the state does not allow the action.
                world.transitions(place, world.names.actions.index(action))
                chosen[world.names.stored(place)] = action
        return chosen


def _label_of(*names: Name) -> str:
    return loosely(",".join(map(text_of, names)))
