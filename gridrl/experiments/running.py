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
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.episodes import numbered
from gridrl.worlds.features import feature_matrix
from gridrl.worlds.policies import behaviour_table, policy_table
from gridrl.worlds.roles.timeline import Timeline

SettingValues = dict[str, Any]  # by name. The type of a value depends on its setting.


@dataclass(frozen=True)
class Setup:
    """All that decides a run. Running a setup again gives the same steps and updates."""

    world: AnyWorld
    learner: Learner
    settings: SettingValues  # every setting of the learner, checked
    budget: int | None = None

    @lazy
    def timeline(self) -> Timeline:
        return self.world.timeline

    @lazy
    def states(self) -> list[State]:
        """The key of each of the learner's states, and then None for the terminal state."""
        places = self.world.places
        nonterminal = [places[slot] for slot in self.timeline.slots.tolist()]
        return [*nonterminal, None]

    @property
    def max_steps(self) -> int:
        """The step cap of an episode. Left unset, it is twice the number of states."""
        return self.settings["max_steps"] or 2 * len(self.timeline.slots)

    def policy(self, name: str) -> Array:
        """The probabilities, (state, action), of the policy that the setting `name` holds.

        If the world changes, the later world gives only the rows of the states that are new in it.
        """
        is_behaviour = isinstance(self.learner.parameters[name], Behaviour)
        read = behaviour_table if is_behaviour else policy_table
        timeline = self.timeline
        worlds = timeline.worlds
        phases = timeline.phases
        slots = timeline.slots
        in_first_world = read(self.world, self.settings[name])
        table = np.zeros((len(slots), len(self.world.actions)))
        for later_world, phase in zip(worlds[1:], phases[1:], strict=True):
            with errors_at("In the map after the change"):
                table[phase.states] = read(later_world, self.settings[name])
        table[phases[0].states] = in_first_world
        return table

    def run(
        self,
        recorder: Recorder | None = None,
        pauses: Container[int] = (),
        pause: Callable[[Agent], None] = lambda agent: None,
        checkpoint: Callable[[Agent], None] = lambda agent: None,
    ) -> Agent:
        """Run the learner, and return the agent as the run left it.

        `pause` is called between episodes, when the number of finished episodes is in `pauses`.
        `checkpoint` is called between episodes too, after every so much work.
        """
        agent_settings = self._agent_settings()
        learn = self.learner.running(self.settings).learn
        arguments = self._arguments_of(learn)
        agent = Agent(
            self.timeline.phases,
            agent_settings,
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

    def _agent_settings(self) -> SettingValues:
        """The settings as an agent takes them. An agent knows states only by number."""
        given = self.settings
        settings = given | {"max_steps": self.max_steps, "features": None}
        if is_linear(given):
            slots = self.timeline.slots
            settings["features"] = feature_matrix(self.world, given["features"], slots)
        if isinstance(given["initial_value"], list):
            settings["initial_value"] = self.starting_table()
        if "experience" in given:
            settings["experience"] = numbered(self.world, given["experience"])
        return settings

    def starting_table(self) -> Array:
        """The first estimates: (state, action), or (state, 1) if they are given as V."""
        table = np.array(self.settings["initial_value"])
        learns_q = not (self.learner.predicts or self.learner.learns_policy)
        width = len(self.world.actions) if learns_q else 1
        v_shape = self.world.shape
        q_shape = (*v_shape, width)
        if table.shape not in (v_shape, q_shape):
            shapes = f"{v_shape} for V"
            if learns_q:
                shapes += f", or {q_shape} for Q"
            raise GridRLError(f"The starting table has shape {table.shape}. It must be {shapes}.")
        return self.world.places.by_state(table.reshape(*v_shape, -1), self.timeline.slots)

    def _arguments_of(self, learn: Callable[..., None]) -> dict[str, object]:
        """The settings that an algorithm's function names as its parameters."""
        arguments = {}
        for name in signature(learn).parameters:
            if name not in self.settings:
                continue
            value = self.settings[name]
            if isinstance(self.learner.parameters[name], Policy) and value is not None:
                rows = as_lists(self.policy(name), self.timeline.phases[0].model.allowed)
                value = tuple(tuple(row) for row in rows)
            arguments[name] = value
        return arguments
