"""An episode's events as frames, and which of them to send to the browser."""

from typing import NamedTuple

from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.worlds.base import Move

WINDOW = 300  # the most frames in one figure
WINDOW_MARKS = 4000  # about the most that its frames may change or mark


class Frame(NamedTuple):
    """A real update or a skip, or the updates of one other kind that follow one step."""

    events: list[Update | Skip]
    moves: int  # how many moves had been made

    @property
    def updates(self) -> list[Update]:
        return [event for event in self.events if isinstance(event, Update)]

    @property
    def main(self) -> Update | Skip:
        """The largest update, or of preferences, that of the action that was taken."""

        def size(update: Update) -> float:
            if update.kind == "preference":
                return update.trace or 0.0
            return abs(update.new - update.old)

        return max(self.updates, key=size, default=None) or self.events[0]


def frames_of(replay: Replay) -> list[Frame]:
    """Where all the learning is planned, each planned update is a frame of its own."""
    only_planned = all(update.kind == "planned" for update in replay)
    found: list[Frame] = []
    moves, group = 0, None
    for event in replay.events:
        before, group = group, None
        if isinstance(event, Update) and event.kind != "real" and not only_planned:
            group = event.kind, event.step
        if isinstance(event, Move):
            moves += 1
        elif group and group == before:
            found[-1].events.append(event)
        else:
            found.append(Frame([event], moves))
    return found


def window(replay: Replay, everything: list[Frame], step: int | None) -> tuple[slice, int]:
    """The frames to show, and the one to open on: that step's, or one that changes something."""
    if not everything:
        return slice(0, 0), 0
    kinds = {update.kind for update in replay}
    leading = next((kind for kind in ("preference", "real") if kind in kinds), "planned")

    def interest(index: int) -> tuple[bool, bool, bool, float]:
        main = everything[index].main
        if isinstance(main, Skip):
            return main.step == step, False, False, 0.0
        leads = main.kind == leading
        change = abs(main.new - main.old) * leads
        builds_on_next = bool(change and main.next_estimate)
        return main.step == step and leads, bool(main.queue), builds_on_next, change

    opening = max(range(len(everything)), key=interest)
    marks = max(len(everything), len(replay) * _reach(replay) + sum(len(u.queue) for u in replay))
    length = max(2, min(WINDOW, WINDOW_MARKS * len(everything) // marks))
    first = max(0, min(opening - length // 2, len(everything) - length))
    return slice(first, first + length), opening - first


def _reach(replay: Replay) -> int:
    """The most states that one update can move."""
    if replay.features is None:
        return 1
    active = (replay.features != 0).astype(int)
    return min(replay.world.model.n_states, int((active @ active.sum(axis=0)).max()))
