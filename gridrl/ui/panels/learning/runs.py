"""The run that the sidebar asks for, and what it found."""

from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from gridrl.algorithms import LEARNERS
from gridrl.charts import playback
from gridrl.charts.representation import is_linear
from gridrl.charts.scene import Span, shared_span
from gridrl.checking.answers import read_answer
from gridrl.declaring import INITIAL_VALUE, Learner, settings_caption
from gridrl.errors import GridRLError
from gridrl.experiments.diagnosis import Advice, diagnose
from gridrl.experiments.scoring import Scorer, mistakes
from gridrl.experiments.tables import episodes_frame, experience_frame
from gridrl.experiments.training import Run, train
from gridrl.settings.views import LearningView
from gridrl.settings.whole import Settings
from gridrl.ui import sharing, show, sidebar, snippets
from gridrl.ui.controls import control
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, cached, key_of
from gridrl.wording import counted, number
from gridrl.worlds.episodes import read_episodes
from gridrl.worlds.grid.world import World
from gridrl.worlds.naming import Board

EARLY_STEPS = 25_000  # for the first picture of a long run, which then starts again
DOWNLOAD_STEPS = 100_000
USUAL_STEPS = 20  # in an episode


class RunRequest(NamedTuple):
    board: Board
    algorithm: str
    settings: dict[str, Any]
    budget: int
    ready: Ready[Run] | None = None

    @property
    def learner(self) -> Learner:
        return LEARNERS[self.algorithm]

    def trained(self) -> "RunRequest":
        """This request with its run.

        A long one is partial at first, and is drawn again when done.
        """
        world, steps = self.board.world, self.settings["total_steps"]
        task = partial(
            train,
            world,
            self.algorithm,
            snapshots=playback.snapshot_count(world),
            **self.settings,
        )
        light = jobs.is_light(steps // USUAL_STEPS if steps else self.settings["episodes"], world)
        early = jobs.LIGHT_STEPS if light or self.budget <= jobs.LIGHT_STEPS else EARLY_STEPS
        run = jobs.current().call(
            key_of(train, self),
            partial(task, budget=self.budget),
            early=partial(task, budget=min(self.budget, early)),
            light=light,
        )
        return self._replace(ready=Ready(run, run.work))

    def run(self) -> Run:
        assert self.ready
        return self.ready.result

    def exports(self) -> show.Exports:
        run = self.run()
        settings = self.settings | ({} if run.complete else {"budget": run.budget})
        if settings["total_steps"]:
            del settings["episodes"]
        call = snippets.call("train", "world", repr(self.algorithm), **settings)
        code = snippets.snippet(
            run.first_world, f"run = {call}", "print(gridrl.score(run))", snippets.printed("run")
        )
        files = sharing.result_tables(run) | {"Episodes": partial(episodes_frame, run)}
        count = int(np.searchsorted(run.steps.cumsum(), DOWNLOAD_STEPS, "right")) or 1
        name = "Experience" if count == len(run.steps) else f"First {count} episodes"
        files[name] = lambda: experience_frame(self.board, run.episodes(count))
        if run.learner.predicts or run.learner.learns_policy:
            del files["Q"]
        return show.Exports(code, files)


def controls(settings: Settings, view: LearningView) -> None:
    sidebar.learner(
        settings.learners.on(view.scope), view.scope, view.scope, view.source == "given"
    )
    control(view, LearningView.source, "buttons")


def _starting_table(text: str, world: World) -> list[Any]:
    """V or Q, in any form that Check my answer reads. A blank is 0."""
    try:
        table = read_answer(text, world, "values").table[..., 0]
    except GridRLError as as_values:
        try:
            table = read_answer(text, world, "q").table
        except GridRLError:
            raise GridRLError(f"The starting table cannot be read. {as_values}") from None
    return INITIAL_VALUE.check(table)


def run_request(settings: Settings, page: str) -> RunRequest:
    """It refuses given episodes that cannot be read."""
    chosen, board = settings.learners.on(page), settings.named_world
    fitting = sidebar.fitted(chosen.settings, settings.world)
    if cast(LearningView, settings.view(page)).source == "given":
        episodes = [list(map(tuple, steps)) for steps in read_episodes(board, settings.experience)]
        fitting |= {"experience": episodes, "episodes": len(episodes), "total_steps": None}
        if settings.starting_table.strip():
            fitting["initial_value"] = _starting_table(settings.starting_table, board.world)
    return RunRequest(board, chosen.algorithm, fitting, jobs.step_limit())


class RunSummary(NamedTuple):
    sentence: str
    caption: str
    advice: Advice | None
    span: Span  # one colour scale for the learned and the exact grid


@cached
def run_summary(request: RunRequest) -> RunSummary:
    run = request.run()
    scorer = Scorer(run)
    if run.diverged:
        found = _diverged(scorer)
    elif run.learner.learns_policy:
        found = _learned_policy(scorer)
    else:
        found = _predicted(scorer) if scorer.predicts else _controlled(scorer)
    truncated = f"{int(run.cut.sum()):,} truncated"
    caption = f"{run.learner.title} · {settings_caption(run.learner, run.settings)} · {truncated}"
    if not run.complete:
        caption += f" · stopped at {run.work:,} steps"
    learned = playback.shown_values(run, run.snapshots[-1])
    span = shared_span(run.world, [scorer.exact.values], [learned])
    return RunSummary(f"{_extent(run)}, {found}", caption, diagnose(run), span)


def _extent(run: Run) -> str:
    done, wanted, unit = len(run.steps), run.settings["episodes"], "episode"
    if run.settings["total_steps"]:
        done, wanted, unit = int(run.steps.sum()), run.settings["total_steps"], "step"
    where = ", on the new map" * (run.world != run.first_world)
    if run.complete:
        return f"After {counted(done, unit)}{where}"
    return f"**Partial result:** after {done:,} of {wanted:,} {unit}s{where}"


def _diverged(scorer: Scorer) -> str:
    last = scorer.run.snapshots[-1]
    estimates = np.append(last.table, last.values)
    return (
        "the estimates **have diverged**. One has reached "
        f"{number(estimates[np.nanargmax(abs(estimates))], 3)}, while the start is truly worth "
        f"{number(scorer.exact.start_value)}."
    )


def _learned_policy(scorer: Scorer) -> str:
    found = (
        f"the stochastic policy's exact expected return is **{number(scorer.score().policy_value)}**"
        f", against the optimum's **{number(scorer.exact.start_value)}**."
    )
    if not np.isnan(estimate := scorer.run.start_value):
        found += f" The agent's own estimate of the start is {number(estimate, 3)}."
    return found


def _predicted(scorer: Scorer) -> str:
    run, true_value = scorer.run, round(scorer.exact.start_value, 12)  # so that a true 0 shows as 0
    error = f"The RMS error is {number(scorer.score().value_error, 3)}."
    if is_linear(run.settings):  # as the curve and the fits have it
        weighted = number(scorer.weighted_error(run.snapshots[-1]), 3)
        error = f"Weighted by visits, the RMS error is {weighted}."
    return (
        f"the start is estimated at **{number(run.start_value)}**, and its true value is "
        f"**{number(true_value)}**. {error}"
    )


def _controlled(scorer: Scorer) -> str:
    run, score, best = scorer.run, scorer.score(), scorer.exact.start_value
    wrong = int(
        scorer.model.from_grid(mistakes(run.arrows, scorer.exact))[scorer.model.has_choice].sum()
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
        found += "." if score.arrives or not scorer.model.can_end else ", and it may never arrive."
    bonuses = ", bonuses included," * bool(run.settings.get("bonus"))
    return (
        f"{found} The agent's own estimate of the start{bonuses} is {number(run.start_value, 3)}."
    )
