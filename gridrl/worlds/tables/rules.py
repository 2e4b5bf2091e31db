"""An MDP's rules. Beside them, the sidebar offers a menu of starts."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gridrl.parameters import Choice
from gridrl.wording import counted
from gridrl.worlds.names import State
from gridrl.worlds.roles.rules import Control, Rules

if TYPE_CHECKING:
    from gridrl.worlds.tables.world import MDP

# A state's name is never blank, so blanks can stand for the menu's other two choices.
USUAL_START = ""
SEVERAL_STARTS = " "


class TableRules(Rules):
    _world: "MDP"

    @property
    def terminal_values(self) -> Mapping[State, Sequence[float]]:
        return dict.fromkeys(self._world.terminal_states, (0.0,))

    def more_controls(self) -> list[Control]:
        if len(self._world.nonterminal) == 1:
            return []
        return [_start_menu(self._world)]


def _start_menu(world: "MDP") -> Control:
    start = world.start
    options = {USUAL_START: "Any state" if world.starts_evenly else "As usual"}
    for state in world.nonterminal:
        options[world.names.stored(state)] = world.names.of(state)
    if start is None:
        shown = USUAL_START
    elif isinstance(start, dict):
        shown = SEVERAL_STARTS
        options[SEVERAL_STARTS] = f"One of {counted(len(start), 'state')}"
    else:
        shown = world.names.stored(start)

    def edit(old: "MDP", chosen: str) -> "MDP":
        if chosen == USUAL_START:
            return old.replace(start=None)
        if chosen == SEVERAL_STARTS:
            return old.replace(start=start)
        return old.replace(start=chosen)

    menu = Choice("start", "Start", help="Where each episode begins.", options=options)
    return Control(menu, shown, edit)
