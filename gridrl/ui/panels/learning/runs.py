"""The run that the sidebar asks for, and what it found."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gridrl.algorithms import LEARNERS
from gridrl.charts import playback
from gridrl.charts.palette import Span
from gridrl.charts.scenes import shared_span
from gridrl.declaring import Learner, is_linear, settings_caption
from gridrl.experiments.remarks import run_remark
from gridrl.experiments.scoring import Scorer, wrong_arrows
from gridrl.experiments.tables import episodes_frame, experience_frame
from gridrl.experiments.training import Run, train
from gridrl.settings.requests import training_of
from gridrl.settings.views import LearningView
from gridrl.settings.whole import Settings
from gridrl.ui import show, sidebar, snippets
from gridrl.ui.content import Shown
from gridrl.ui.controls import control
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, cached, key_of
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld

EARLY_STEPS = 25_000  # for the first picture of a long run, which then starts again
DOWNLOAD_STEPS = 100_000
USUAL_STEPS = 20  # in an episode


class RunRequest(NamedTuple):
    world: AnyWorld
    algorithm: str
    settings: dict[str, Any]
    budget: int
    ready: Ready[Run] | None = None

    @property
    def learner(self) -> Learner:
        return LEARNERS[self.algorithm]

    def trained(self) -> "RunRequest":
        """This request with its run. A long one is partial at first, and drawn again when done."""
        world, steps = self.world, self.settings["total_steps"]
        snapshots = playback.snapshot_count(world)
        task = partial(train, world, self.algorithm, snapshots=snapshots, **self.settings)
        likely_steps = steps or USUAL_STEPS * self.settings["episodes"]
        light = likely_steps <= jobs.LIGHT_STEPS and world.model.n_states <= jobs.LARGE_STATES
        early = jobs.LIGHT_STEPS if light or self.budget <= jobs.LIGHT_STEPS else EARLY_STEPS
        run = jobs.current().call(
            key_of(train, self),
            partial(task, budget=self.budget),
            early=partial(task, budget=min(self.budget, early)),
            light=light,
        )
        return self._replace(ready=Ready(run, run.work))

    def beginning(self) -> "RunRequest":
        """This request with as much of its run as needs no waiting."""
        return self._replace(budget=min(self.budget, jobs.LIGHT_STEPS)).trained()

    def run(self) -> Run:
        assert self.ready
        return self.ready.result

    def call(self) -> str:
        """The Python for its run. Before that is made, it is not known to fit in the budget."""
        settings = self.settings | {"budget": self.run().budget if self.ready else self.budget}
        if self.ready and self.run().complete:
            del settings["budget"]
        if settings["total_steps"]:
            del settings["episodes"]
        return snippets.call("train", "world", repr(self.algorithm), **settings)

    def snippet(self, *lines: str) -> str:
        return snippets.snippet(self.world, f"run = {self.call()}", *lines)

    def history_tables(self) -> show.CsvTables:
        run = self.run()
        count = int(np.searchsorted(run.steps.cumsum(), DOWNLOAD_STEPS, "right")) or 1
        name = "Experience" if count == len(run.steps) else f"First {count} episodes"
        return {
            "Episodes": partial(episodes_frame, run),
            name: lambda: experience_frame(self.world, run.episodes(count)),
        }


def headline(request: RunRequest, shown: Shown) -> None:
    """A view's sentence, and why its run is partial, if it is."""
    run, why = request.run(), ""
    if not run.complete and run.budget == request.budget:
        why = f" The run stopped at the limit of {request.budget:,} steps of work."
    elif not run.complete:
        why = " The run is not finished."
    show.headline(shown.sentence + why, shown.exports)


def controls(settings: Settings, view: LearningView) -> None:
    page = view.scope
    source = partial(control, view, LearningView.source, "buttons")
    sidebar.learner(settings.learners.on(page), page, page, view.source == "given", more=source)


def run_request(settings: Settings, page: str) -> RunRequest:
    """It refuses given episodes that cannot be read."""
    return RunRequest(settings.named_world, *training_of(settings, page), jobs.step_limit())


class RunSummary(NamedTuple):
    sentence: str
    caption: str
    remark: str
    span: Span  # one colour scale for the learned and the exact values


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
    span = shared_span(run.world, [scorer.exact().by_state.values], [learned])
    return RunSummary(f"{_extent(run)}, {found}", caption, run_remark(run), span)


def _extent(run: Run) -> str:
    done, wanted, unit = len(run.steps), run.settings["episodes"], "episode"
    if run.settings["total_steps"]:
        done, wanted, unit = int(run.steps.sum()), run.settings["total_steps"], "step"
    where = ", on the new map" * run.changed
    if run.complete:
        return f"After {counted(done, unit)}{where}"
    return f"**Partial result:** after {done:,} of {wanted:,} {unit}s{where}"


def _diverged(scorer: Scorer) -> str:
    last = scorer.run.snapshots[-1]
    estimates = np.append(last.table, last.values)
    return (
        "the estimates **have diverged**, which ended the run. One has reached "
        f"{number(estimates[np.nanargmax(abs(estimates))], 3)}, while the start is truly worth "
        f"{number(scorer.exact().start_value)}."
    )


def _learned_policy(scorer: Scorer) -> str:
    own, best = scorer.score().policy_value, scorer.exact().start_value
    found = (
        f"the stochastic policy's exact expected return is **{number(own)}**, against the "
        f"optimum's **{number(best)}**."
    )
    if not np.isnan(estimate := scorer.run.start_value):
        found += f" The agent's own estimate of the start is {number(estimate, 3)}."
    return found


def _predicted(scorer: Scorer) -> str:
    run = scorer.run
    true_value = round(scorer.exact().start_value, 12)  # so that a true 0 shows as 0
    error = f"The RMS error is {number(scorer.score().value_error, 3)}."
    if is_linear(run.settings):  # as the curve and the fits have it
        weighted = number(scorer.weighted_error(run.snapshots[-1]), 3)
        error = f"Weighted by visits, the RMS error is {weighted}."
    return (
        f"the start is estimated at **{number(run.start_value)}**, and its true value is "
        f"**{number(true_value)}**. {error}"
    )


def _controlled(scorer: Scorer) -> str:
    run, score, best = scorer.run, scorer.score(), scorer.exact().start_value
    wrong = int(wrong_arrows(run.by_state.arrows, scorer.exact())[run.world.model.has_choice].sum())
    states = f"{counted(wrong, run.world.noun)} off it {'has' if wrong == 1 else 'have'}"
    if score.gap <= 1e-9 * abs(np.nan_to_num(best, posinf=0, neginf=0)):
        found = "the agent has **found the best route**, with an expected return of "
        found += f"**{number(best)}**"
        found += f", and {states} a wrong arrow." if wrong else "."
    else:
        found = (
            f"the greedy policy's expected return is **{number(score.policy_value)}**, against "
            f"the optimum's **{number(best)}**"
        )
        arrives = score.arrives or not run.world.model.can_end
        found += "." if arrives else ", and it may never arrive."
    bonuses = ", bonuses included," * bool(run.settings.get("bonus"))
    estimate = number(run.start_value, 3)
    return f"{found} The agent's own estimate of the start{bonuses} is {estimate}."
