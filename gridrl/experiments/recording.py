"""Running a seed again to write its episodes down, so that no log has to be kept."""

from contextlib import suppress
from math import isclose

from gridrl.agent import Agent
from gridrl.errors import GridRLError
from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.experiments.running import Setup
from gridrl.experiments.snapshots import Snapshot
from gridrl.learning.recorder import Fields, Recorder, RecordingOver
from gridrl.worlds.base import Move, State


def sampled_moves(setup: Setup, episodes: int) -> list[Move]:
    """Every move of a run's first `episodes` episodes."""
    moves: list[Move] = []

    def start_or_stop(agent: Agent) -> None:
        """Called before the first episode, and again after the last episode that is wanted."""

        def note_move(s: int, a: int, outcome: int, r: float) -> None:
            world = setup.timeline.worlds[agent.experience.phase]
            move = world.move(setup.states[s], a, outcome)
            moves.append(move._replace(reward=r))

        if moves:
            raise RecordingOver
        agent.experience.on_step = note_move

    with suppress(RecordingOver):
        setup.run(pauses=(0, episodes), pause=start_or_stop)
    return moves


def record(setup: Setup, episode: int, max_events: int | None = None) -> Replay:
    """Run as far as this episode, and record its moves and updates."""
    recorder = Recorder(max_events)
    replay: Replay | None = None

    def start_or_stop(agent: Agent) -> None:
        """Called before the episode, and again after it."""
        nonlocal replay
        if recorder.on:
            raise RecordingOver
        replay = _empty_replay(setup, agent)
        recorder.on = True
        agent.experience.on_step = recorder.step

    with suppress(RecordingOver):
        agent = setup.run(recorder, pauses=(episode, episode + 1), pause=start_or_stop)
    if replay is None:
        if agent.budget.complete:
            raise GridRLError(f"This run ends before episode {episode:,}.")
        raise GridRLError(
            f"The limit of {setup.budget:,} steps stops this run before episode {episode:,}."
        )
    replay.complete = recorder.complete
    _ReplayWriter(setup, replay, episode).add_events(recorder)
    if setup.learner.family == "monte_carlo" and not setup.learner.learns_policy:
        replay.events = _events_with_skips(replay)
    return replay


def _empty_replay(setup: Setup, agent: Agent) -> Replay:
    """A replay that starts from what the agent holds now."""
    features = None
    if agent.features is not None:
        phase = setup.timeline.phases[agent.experience.phase]
        features = agent.features[phase.states]
    return Replay(Snapshot.of(agent, setup.timeline), features)


class _ReplayWriter:
    """Fills a replay in. A recorder has states and actions by number, and a replay by name."""

    def __init__(self, setup: Setup, replay: Replay, episode: int) -> None:
        self.setup = setup
        self.replay = replay
        self.states = setup.states
        self.given_steps = None  # the episode's steps, if they were given and not sampled
        if experience := setup.settings.get("experience"):
            self.given_steps = experience[episode % len(experience)]
        self.last_update: Update | None = None  # not counting the updates of traces

    def add_events(self, recorder: Recorder) -> None:
        for event in recorder.events:
            if isinstance(event, dict):
                self._add_update(event)
            else:
                self._add_move(*event)

    def _add_move(self, s: int, a: int, outcome: int, r: float) -> None:
        world = self.replay.world
        if self.given_steps:
            step = self.given_steps[len(self.replay.moves)]
            move = world.given_move(*step)
        else:
            move = world.move(self.states[s], a, outcome)._replace(reward=r)
        self.replay.moves.append(move)
        self.replay.events.append(move)

    def _add_update(self, noted: Fields) -> None:
        update = self._named_update(noted)
        if update.kind == "trace":
            update = update._replace(shares=self.last_update)
        else:
            update = self._with_next_estimate(update, noted["ahead"])
            self.last_update = update
        self.replay.append(update)
        self.replay.events.append(update)

    def _named_update(self, noted: Fields) -> Update:
        """What the recorder noted, filled out from the moves so far."""
        moves = self.replay.moves
        learner = self.setup.learner
        fields = {name: noted[name] for name in Update._fields if name in noted}
        kind = fields.get("kind", "real")
        is_state_value = noted["table"] == "V"

        if noted["step"] is None or kind in ("planned", "trace"):
            fields["step"] = len(moves) - 1
        is_critic = learner.learns_policy and is_state_value  # which has a step size of its own
        if "alpha" in learner.parameters and not is_critic:
            length = noted.get("length") or 1.0
            fields.setdefault("alpha", noted["step_size"] / length)
        fields["queue"] = self._named_queue(noted)
        if kind == "planned":
            fields["next_state"] = self.states[noted["s_next"]]
        elif kind == "real" and moves:
            fields["horizon"] = len(moves) - fields["step"]
            fields["next_state"] = moves[-1].next_state
            fields["reward"] = moves[fields["step"]].reward
        fields.setdefault("G", fields["target"])

        s = noted["s"]
        action = None if is_state_value else self._action_name(s, noted["a"])
        return Update(self.states[s], action, **fields)

    def _named_queue(self, noted: Fields) -> tuple[tuple[State, str, float], ...]:
        queue = []
        for (s, a), priority in noted.get("queue", ()):
            queue.append((self.states[s], self._action_name(s, a), priority))
        return tuple(queue)

    def _action_name(self, s: int, a: int) -> str:
        """`a` is a place among the actions that state `s` allows."""
        model = self.setup.timeline.phases[0].model
        return self.setup.world.names.actions[model.actions[s][a]]

    def _with_next_estimate(self, update: Update, ahead: float | None) -> Update:
        """`ahead` is the next estimate only if G really is the rewards and then `ahead`."""
        if ahead is None or update.G is None:
            return update
        extra = update.G - self.replay.discounted(update, ahead, self.replay.world.gamma)
        if isclose(update.G - extra, update.G, abs_tol=1e-12):
            return update._replace(next_estimate=ahead)
        if update.kind == "planned":  # the extra is Dyna-Q+'s bonus
            return update._replace(next_estimate=ahead, reward=update.reward + extra, bonus=extra)
        return update


def _events_with_skips(replay: Replay) -> list[Move | Update | Skip]:
    """The events, and a skip for each step that Monte Carlo's backward pass left or stopped at."""
    updated_steps = [update.step for update in replay if update.kind == "real"]
    goes_backward = updated_steps == sorted(set(updated_steps), reverse=True)
    if not replay.complete or not goes_backward:
        return replay.events

    events: list[Move | Update | Skip] = []
    next_step = len(replay.moves) - 1  # the step that the backward pass comes to next
    for event in replay.events:
        if isinstance(event, Update) and event.kind == "real":
            for step in range(next_step, event.step, -1):
                events.append(Skip(step, "revisit"))
            next_step = event.step - 1
        events.append(event)
    if next_step >= 0:
        events.append(Skip(next_step, "stop"))
    return events
