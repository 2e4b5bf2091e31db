"""What if γ, for learners that treat their traces in other ways than SARSA(λ) does."""

import pytest
from pytest import approx

import gridrl
from gridrl.learning.traces import Traces

WORLD = gridrl.parse("S..G").replace(gamma=0.9)
THERE = ((0, 0), "right", -1, (0, 1))
BACK = ((0, 1), "left", -1, (0, 0))
EPISODE = [THERE, BACK] * 4 + [THERE, ((0, 1), "right", 1, None)]
CUT_AT = 3


def cut_by_reset(z, gamma, t):
    if t == CUT_AT:
        z.reset()
    else:
        z.decay(gamma * 0.8)


def cut_by_decay(z, gamma, t):
    z.decay(0 if t == CUT_AT else gamma * 0.8)


def varying(z, gamma, t):
    z.decay(gamma * (0.5 + t / 20))


def replay_of(fade, kind, gamma, scale=1, episode=0):
    @gridrl.learner("Mine")
    def mine(agent):
        z = Traces(agent, kind)
        for steps in agent.episodes():
            for t, (s, a, r, s_next) in enumerate(steps):
                ahead = max(agent.Q[s_next])
                target = r + agent.gamma * ahead
                z.update(s, a, scale * (target - agent.Q[s][a]), target, ahead)
                fade(z, agent.gamma, t)

    run = gridrl.train(WORLD.replace(gamma=gamma), mine, experience=[EPISODE] * 2, alpha=0.5)
    return run.replay(episode)


def trace_updates(replay):
    return [update for update in replay if update.kind == "trace"]


@pytest.mark.parametrize("kind", ["accumulating", "replacing"])
@pytest.mark.parametrize("fade", [cut_by_reset, cut_by_decay, varying])
def test_a_trace_at_another_discount_is_the_trace_of_a_run_at_that_discount(fade, kind):
    replay = replay_of(fade, kind, 0.9)
    redone = [replay.what_if(update, gamma=0.5).trace for update in trace_updates(replay)]
    real = [update.trace for update in trace_updates(replay_of(fade, kind, 0.5))]
    assert redone and redone == approx(real)


@pytest.mark.parametrize(
    "options",
    [
        {"fade": lambda z, gamma, t: z.decay(0.95)},  # not by γ
        {"fade": varying, "scale": 2},  # another error
        {"fade": varying, "episode": 1},  # traces from the episode before
    ],
)
def test_what_if_is_absent_where_the_episode_does_not_show_it(options):
    replay = replay_of(kind="accumulating", gamma=0.9, **options)
    first = trace_updates(replay)[0]
    assert replay.what_if(first, gamma=0.5) is None
    assert replay.what_if(first, alpha=0.1) is not None
