"""The run that the sidebar asks for, and what it found."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gridrl.algorithms import LEARNERS
from gridrl.charts import grids, playback
from gridrl.charts.scene import Span, shared_span
from gridrl.declaring import Learner, settings_caption
from gridrl.experiments.diagnosis import Advice, diagnose
from gridrl.experiments.scoring import Judge, mistakes
from gridrl.experiments.tables import episodes_frame
from gridrl.experiments.training import Run, train
from gridrl.ui import sharing, show, sidebar, snippets
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import cached
from gridrl.ui.session.settings import Settings
from gridrl.wording import counted, number
from gridrl.worlds.naming import Board

TELLING_EPISODE = 10


class RunRequest(NamedTuple):
    board: Board
    algorithm: str
    settings: dict[str, Any]
    budget: int

    @property
    def learner(self) -> Learner:
        return LEARNERS[self.algorithm]

    def run(self) -> Run:
        return _trained(self)

    def takeaway(self) -> show.Takeaway:
        run = self.run()
        settings = self.settings | ({} if run.complete else {"budget": self.budget})
        call = snippets.call("train", "world", repr(self.algorithm), **settings)
        code = snippets.snippet(
            run.world, f"run = {call}", "print(gridrl.score(run))", snippets.printed("run")
        )
        files = sharing.result_tables(run) | {"Episodes": partial(episodes_frame, run)}
        if run.learner.predicts:
            del files["Q"]
        return show.Takeaway(code, files)


@cached
def _trained(request: RunRequest) -> Run:
    world = request.board.world
    kept = playback.frame_count(world) * 3 // 4
    return train(
        world, request.algorithm, snapshots=kept, budget=request.budget, **request.settings
    )


def controls(settings: Settings, family: str) -> RunRequest:
    chosen = settings.learners.on(family)
    sidebar.learner(chosen, family, family)
    fitting = sidebar.fitted(chosen.settings, settings.world)
    return RunRequest(settings.board, chosen.algorithm, fitting, jobs.step_limit())


class RunSummary(NamedTuple):
    sentence: str
    caption: str
    advice: Advice | None
    episodes: int
    telling: int  # an early episode that changes an estimate, and has some to build on
    span: Span  # one colour scale for the learned and the exact grid


@cached
def run_summary(request: RunRequest) -> RunSummary:
    run = request.run()
    judge, episodes = Judge(run), len(run.steps)
    opening = f"After {counted(episodes, 'episode')}"
    if not run.complete:
        opening = (
            f"**Partial result:** after {episodes:,} of {request.settings['episodes']:,} episodes"
        )
    found = _predicted(judge) if judge.predicts else _controlled(judge)
    truncated = f"{int(run.cut.sum()):,} truncated"
    caption = f"{run.learner.title} · {settings_caption(run.learner, run.settings)} · {truncated}"
    if not run.complete:
        caption += f" · stopped at {request.budget:,} steps"
    span = shared_span(run.world, [judge.exact.values], [grids.known_values(run)])
    changing = np.flatnonzero(run.changes)
    telling = int(changing[: TELLING_EPISODE + 1][-1]) if len(changing) else 0
    return RunSummary(f"{opening}, {found}", caption, diagnose(run), episodes, telling, span)


def _predicted(judge: Judge) -> str:
    return (
        f"the start is estimated at **{number(judge.run.start_value)}**, and its true value is "
        f"**{number(judge.exact.start_value)}**. The RMS error is "
        f"{number(judge.score().value_error, 3)}."
    )


def _controlled(judge: Judge) -> str:
    run, score, best = judge.run, judge.score(), judge.exact.start_value
    wrong = int(
        judge.model.from_grid(mistakes(run.arrows, judge.exact))[judge.model.has_choice].sum()
    )
    cells = f"{counted(wrong, 'cell')} {{}}{'has' if wrong == 1 else 'have'} a wrong arrow"
    if score.gap <= 1e-9 * abs(np.nan_to_num(best, posinf=0, neginf=0)):
        found = (
            f"the agent has **found the best route**, with an expected return of **{number(best)}**"
        )
        found += f", and {cells.format('off it ')}." if wrong else "."
    else:
        found = (
            f"the greedy policy's expected return is **{number(score.policy_value)}**, against "
            f"the optimum's **{number(best)}**"
        )
        found += "." if score.arrives or not judge.model.can_end else ", and it may never arrive."
    return f"{found} The agent's own estimate of the start is {number(run.start_value, 3)}."
