"""Setting a learner to work on a world. Here its settings become arrays by state."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np

from gridrl.agent import Agent
from gridrl.declaring import Behaviour, Learner, Policy, is_linear
from gridrl.errors import GridRLError, errors_at
from gridrl.lazy import lazy
from gridrl.learning.recorder import Recorder
from gridrl.mdp.model import Array, as_lists
from gridrl.progress import shown_when_long
from gridrl.worlds.base import AnyWorld, State, Timeline
from gridrl.worlds.episodes import numbered
from gridrl.worlds.features import feature_matrix
from gridrl.worlds.policies import behaviour_table, policy_table


@dataclass(frozen=True)
class Setup:
    """All that decides a run. Running it again gives the same steps and updates."""

    world: AnyWorld
    learner: Learner
    settings: dict[str, Any]  # all of them, checked
    budget: int | None = None

    @lazy
    def timeline(self) -> Timeline:
        return self.world.timeline

    @lazy
    def states(self) -> list[State]:
        """The key of each of the learner's states, and then of the terminal state."""
        places = self.world.places
        return [*(places[slot] for slot in self.timeline.slots.tolist()), None]

    @property
    def max_steps(self) -> int:
        return self.settings["max_steps"] or 2 * len(self.timeline.slots)

    def policy(self, name: str) -> Array:
        """A fixed policy as the first world has it, and as a later one does in its new states."""
        is_behaviour = isinstance(self.learner.parameters[name], Behaviour)
        read = behaviour_table if is_behaviour else policy_table
        worlds, phases, slots = self.timeline
        first = read(self.world, self.settings[name])
        table = np.zeros((len(slots), len(self.world.actions)))
        for world, phase in zip(worlds[1:], phases[1:], strict=True):
            with errors_at("In the map after the change"):
                table[phase.states] = read(world, self.settings[name])
        table[phases[0].states] = first
        return table

    def _starting_table(self) -> Array:
        """(state, action), or (state, 1) for a table of V."""
        table, shape = np.array(self.settings["initial_value"]), self.world.shape
        learns_q = not (self.learner.predicts or self.learner.learns_policy)
        q_shape = (*shape, len(self.world.actions) if learns_q else 1)
        if table.shape not in (shape, q_shape):
            shapes = f"{shape} for V" + f", or {q_shape} for Q" * learns_q
            raise GridRLError(f"The starting table has shape {table.shape}. It must be {shapes}.")
        return self.world.by_state(table.reshape(*shape, -1), self.timeline.slots)

    def run(
        self,
        recorder: Recorder | None = None,
        pauses: Container[int] = (),
        pause: Callable[[Agent], None] = lambda agent: None,
        checkpoint: Callable[[Agent], None] = lambda agent: None,
    ) -> Agent:
        world, given, (_, phases, slots) = self.world, self.settings, self.timeline
        settings = given | {"max_steps": self.max_steps, "features": None}
        if is_linear(given):
            settings["features"] = feature_matrix(world, given["features"], slots)
        if isinstance(given["initial_value"], list):
            settings["initial_value"] = self._starting_table()
        if "experience" in given:
            settings["experience"] = numbered(world, given["experience"])
        learn = self.learner.running(given).learn
        arguments = {name: given[name] for name in signature(learn).parameters if name in given}
        for name, value in arguments.items():
            if isinstance(self.learner.parameters[name], Policy) and value is not None:
                table = as_lists(self.policy(name), phases[0].model.allowed)
                arguments[name] = tuple(map(tuple, table))
        agent = Agent(
            phases,
            settings,
            budget=self.budget,
            recorder=recorder,
            pauses=pauses,
            pause=pause,
            checkpoint=checkpoint,
        )
        with shown_when_long():
            learn(agent, **arguments)
        agent.budget.report()
        return agent
