"""An episode's events as frames, and which frames to send to the browser."""

from typing import NamedTuple

from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.worlds.base import Move

WINDOW = 300  # the most frames in one figure
WINDOW_MARKS = 4000  # about the most estimates and marks that one figure's frames may change


class Frame(NamedTuple):
    """One real update, or one skip, or all the updates of another kind that follow one step."""

    events: list[Update | Skip]
    moves: int  # how many moves had been made

    @property
    def updates(self) -> list[Update]:
        return [event for event in self.events if isinstance(event, Update)]

    @property
    def main(self) -> Update | Skip:
        """The event that the frame's caption explains."""
        updates = self.updates
        if not updates:
            return self.events[0]
        return max(updates, key=_importance)


def _importance(update: Update) -> float:
    """An update's size. Among preferences, the action that was taken has the greatest gradient."""
    if update.kind == "preference":
        return update.trace or 0.0
    return abs(update.new - update.old)


def frames_of(replay: Replay) -> list[Frame]:
    """Where all the learning is planned, each planned update is a frame of its own."""
    only_planned = all(update.kind == "planned" for update in replay)
    frames: list[Frame] = []
    moves = 0
    previous_group = None
    for event in replay.events:
        group = None  # updates in a row that have the same group share a frame
        if isinstance(event, Update) and event.kind != "real" and not only_planned:
            group = (event.kind, event.step)

        if isinstance(event, Move):
            moves += 1
        elif group and group == previous_group:
            frames[-1].events.append(event)
        else:
            frames.append(Frame([event], moves))
        previous_group = group
    return frames


class _Interest(NamedTuple):
    """Reasons to open on a frame. Tuples compare in order, so the first reason counts most."""

    is_asked_for: bool
    has_queue: bool = False
    builds_on_next_estimate: bool = False
    change: float = 0.0


def window(replay: Replay, everything: list[Frame], step: int | None) -> tuple[slice, int]:
    """The frames to show, and the index among them of the frame to open on.

    That is the frame of `step`, or else a frame that changes something.
    """
    if not everything:
        return slice(0, 0), 0
    leading_kind = _leading_kind(replay)
    interests = [_interest(frame.main, leading_kind, step) for frame in everything]
    opening = interests.index(max(interests))

    length = _window_length(replay, len(everything))
    centred = opening - length // 2
    first = max(0, min(centred, len(everything) - length))
    return slice(first, first + length), opening - first


def _leading_kind(replay: Replay) -> str:
    """The kind of update that shows best what the algorithm does."""
    kinds = {update.kind for update in replay}
    if "preference" in kinds:
        return "preference"
    if "real" in kinds:
        return "real"
    return "planned"


def _interest(main: Update | Skip, leading_kind: str, step: int | None) -> _Interest:
    if isinstance(main, Skip):
        return _Interest(is_asked_for=main.step == step)
    if main.kind != leading_kind:
        return _Interest(is_asked_for=False, has_queue=bool(main.queue))
    change = abs(main.new - main.old)
    return _Interest(
        is_asked_for=main.step == step,
        has_queue=bool(main.queue),
        builds_on_next_estimate=bool(change and main.next_estimate),
        change=change,
    )


def _window_length(replay: Replay, frames: int) -> int:
    """Fewer frames are shown if each frame changes or marks many states."""
    changes = len(replay) * _most_states_moved(replay)
    queued = sum(len(update.queue) for update in replay)
    marks = max(frames, changes + queued)
    affordable = WINDOW_MARKS * frames // marks
    return max(2, min(WINDOW, affordable))


def _most_states_moved(replay: Replay) -> int:
    """One update moves at most the states that share a feature with the updated state."""
    if replay.features is None:
        return 1
    active = (replay.features != 0).astype(int)  # (state, feature)
    states_with_feature = active.sum(axis=0)
    sharing = active @ states_with_feature
    return min(replay.world.model.n_states, int(sharing.max()))
