"""Experience that the user gives, in place of sampling the world."""

from collections.abc import Callable, Iterator

from gridrl.errors import GridRLError
from gridrl.worlds.episodes import EXIT, Episodes, GivenStep
from gridrl.worlds.model import Model
from gridrl.worlds.sampling import Move, Sampler, Step
from gridrl.worlds.world import DIRECTIONS


class GivenExperience(Sampler):
    """The episodes in order, and round again if the run has more. Nothing is drawn or chosen."""

    def __init__(self, model: Model, episodes: Episodes) -> None:
        super().__init__(model, lambda: 0.0)
        self.given = episodes = [[GivenStep(*step) for step in steps] for steps in episodes]
        self.single_action = {
            model.states[step.cell] for steps in episodes for step in steps if step.action == EXIT
        }

    def episode(
        self, s: int, a: int, choose: Callable[[int], int], look_ahead: bool = False
    ) -> Iterator[Step]:
        model, number = self.model, len(self.steps) % len(self.given)
        listed = self.given[number]
        steps = [step for step in listed if step.reward is not None]
        if look_ahead and listed[-1].next_cell:
            raise GridRLError(
                f"This algorithm needs the next action, and episode {number} stops before it. End "
                "the episode, or add a last step with only that cell and action."
            )
        for t, step in enumerate(steps):
            s, a = model.states[step.cell], self._action(step)
            s_next = model.states[step.next_cell] if step.next_cell else model.terminal
            self.visits[s] += 1
            if self.on_move:
                self.on_move(self._move(step))
            a_next = self._action(listed[t + 1]) if t + 1 < len(listed) else 0
            yield (s, a, step.reward, s_next, a_next) if look_ahead else (s, a, step.reward, s_next)
        self.returns.append(sum(step.reward or 0.0 for step in steps))
        self.steps.append(len(steps))
        self.truncated.append(steps[-1].next_cell is not None)

    def _action(self, step: GivenStep) -> int:
        actions = self.model.world.actions
        return actions.index(step.action) if step.action in actions else 0

    def _move(self, step: GivenStep) -> Move:
        arrival, action = step.next_cell or step.cell, step.action or ""
        offset = arrival[0] - step.cell[0], arrival[1] - step.cell[1]
        went = next((name for name, way in DIRECTIONS.items() if way == offset != (0, 0)), action)
        return Move(
            step.cell,
            action or went,
            went if went in DIRECTIONS else "stay",
            arrival,
            step.reward or 0.0,
            step.next_cell,
        )
