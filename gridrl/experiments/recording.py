"""Running a seed again to write its episodes down, so that no log has to be kept."""

from collections.abc import Iterator
from contextlib import suppress
from math import isclose

from gridrl.agent import Agent
from gridrl.errors import GridRLError
from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.experiments.running import Setup
from gridrl.experiments.snapshots import Snapshot
from gridrl.learning.recorder import Fields, Recorder, RecordingOver
from gridrl.worlds.base import Move


def sampled_moves(setup: Setup, episodes: int) -> list[Move]:
    """Every move of the first so many episodes."""
    moves: list[Move] = []

    def listen_or_stop(agent: Agent) -> None:
        def listen(s: int, a: int, outcome: int, r: float) -> None:
            world = setup.timeline.worlds[agent.experience.phase]
            moves.append(world.move(setup.states[s], a, outcome)._replace(reward=r))

        if moves:
            raise RecordingOver
        agent.experience.on_step = listen

    with suppress(RecordingOver):
        setup.run(pauses=(0, episodes), pause=listen_or_stop)
    return moves


def record(setup: Setup, episode: int, max_events: int | None = None) -> Replay:
    """Runs as far as that episode, and records it."""
    recorder, started = Recorder(max_events), list[Replay]()

    def start_or_stop(agent: Agent) -> None:
        if recorder.on:
            raise RecordingOver
        states = setup.timeline.phases[agent.experience.phase].states
        features = None if agent.features is None else agent.features[states]
        started.append(Replay(Snapshot.of(agent, setup.timeline), features))
        recorder.on, agent.experience.on_step = True, recorder.step

    with suppress(RecordingOver):
        agent = setup.run(recorder, (episode, episode + 1), start_or_stop)
    if not started and agent.budget.complete:
        raise GridRLError(f"This run ends before episode {episode:,}.")
    if not started:
        raise GridRLError(
            f"The limit of {setup.budget:,} steps stops this run before episode {episode:,}."
        )
    [replay] = started
    replay.complete = recorder.complete
    _Naming(setup, replay, episode).add(recorder)
    if setup.learner.family == "monte_carlo" and not setup.learner.learns_policy:
        replay.events = list(_with_skips(replay))
    return replay


class _Naming:
    """Turns a recorder's numbered events into a replay's moves and updates."""

    def __init__(self, setup: Setup, replay: Replay, episode: int) -> None:
        self.setup, self.replay, self.states = setup, replay, setup.states
        given = setup.settings.get("experience")
        self.given = given and given[episode % len(given)]
        self.real: Update | None = None  # the latest

    def add(self, recorder: Recorder) -> None:
        replay = self.replay
        for event in recorder.events:
            if isinstance(event, dict):
                replay.append(self._with_parts(self._update(event), event["ahead"]))
                replay.events.append(replay[-1])
            else:
                replay.moves.append(self._move(*event))
                replay.events.append(replay.moves[-1])

    def _move(self, s: int, a: int, outcome: int, r: float) -> Move:
        if self.given:
            return self.replay.world.given_move(*self.given[len(self.replay.moves)])
        return self.replay.world.move(self.states[s], a, outcome)._replace(reward=r)

    def _action(self, s: int, a: int) -> str:
        return self.setup.world.action_names[self.setup.timeline.phases[0].model.actions[s][a]]

    def _update(self, noted: Fields) -> Update:
        s, moves, learner = noted["s"], self.replay.moves, self.setup.learner
        fields = {name: noted[name] for name in Update._fields if name in noted}
        kind, is_value = fields.get("kind", "real"), noted["table"] == "V"
        if noted["step"] is None or kind in ("planned", "trace"):
            fields["step"] = len(moves) - 1
        if "alpha" in learner.parameters and not (learner.learns_policy and is_value):
            fields.setdefault("alpha", noted["step_size"] / (noted.get("length") or 1.0))
        waiting = noted.get("queue", ())
        fields["queue"] = tuple((self.states[p[0]], self._action(*p), size) for p, size in waiting)
        if kind == "planned":
            fields["next_state"] = self.states[noted["s_next"]]
        elif kind == "real" and moves:
            fields["horizon"] = len(moves) - fields["step"]
            fields["next_state"] = moves[-1].next_state
            fields["reward"] = moves[fields["step"]].reward
        fields.setdefault("G", fields["target"])
        return Update(self.states[s], None if is_value else self._action(s, noted["a"]), **fields)

    def _with_parts(self, update: Update, ahead: float | None) -> Update:
        """It gets a next estimate only if its target really is its rewards and then that."""
        if update.kind == "trace":
            return update._replace(shares=self.real)
        if ahead is not None and update.G is not None:
            extra = update.G - self.replay.discounted(update, ahead, self.replay.world.gamma)
            if isclose(update.G - extra, update.G, abs_tol=1e-12):
                update = update._replace(next_estimate=ahead)
            elif update.kind == "planned":
                reward = update.reward + extra
                update = update._replace(next_estimate=ahead, reward=reward, bonus=extra)
        self.real = update
        return update


def _with_skips(replay: Replay) -> Iterator[Move | Update | Skip]:
    """Marks the steps that Monte Carlo's backward pass went over, or stopped at."""
    real = [update.step for update in replay if update.kind == "real"]
    if not replay.complete or real != sorted(set(real), reverse=True):
        yield from replay.events
        return
    due = len(replay.moves) - 1
    for event in replay.events:
        if isinstance(event, Update) and event.kind == "real":
            yield from (Skip(step, "revisit") for step in range(due, event.step, -1))
            due = event.step - 1
        yield event
    if due >= 0:
        yield Skip(due, "stop")
