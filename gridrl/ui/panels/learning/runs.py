"""The run that the sidebar asks for."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gridrl.algorithms import LEARNERS
from gridrl.charts import playback
from gridrl.charts.palette import Span
from gridrl.charts.scenes import shared_span
from gridrl.declaring import Learner, settings_caption
from gridrl.experiments.remarks import run_remark
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.tables import episodes_frame, experience_frame
from gridrl.experiments.training import MANY_EPISODES, Run, train, train_lightly
from gridrl.settings.requests import training_of
from gridrl.settings.views import LearningView
from gridrl.settings.whole import Settings
from gridrl.ui import show, sidebar, snippets
from gridrl.ui.content import Shown
from gridrl.ui.controls import control
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, cached, key_of
from gridrl.ui.session import state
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
        task = partial(train_lightly, world, self.algorithm, snapshots=snapshots, **self.settings)
        likely_steps = steps or USUAL_STEPS * self.settings["episodes"]
        light = likely_steps <= jobs.LIGHT_STEPS and world.model.n_states <= jobs.LARGE_STATES
        early = jobs.LIGHT_STEPS if light or self.budget <= jobs.LIGHT_STEPS else EARLY_STEPS
        if self.settings["episodes"] > MANY_EPISODES and not steps:
            jobs.current().take_turn()  # its record of every episode takes tens of megabytes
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
        tables: dict[str, Any] = {
            "Episodes": partial(episodes_frame, run),
            name: lambda: experience_frame(self.world, run.episodes(count)),
        }
        return tables | {"Counted model": run.counted_model} if name == "Experience" else tables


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


def share_settings(request: RunRequest, *facts: str, without: str = "") -> None:
    """Gives Share the settings in force, but for one that the view varies."""
    stated = {name: value for name, value in request.settings.items() if name != without}
    learner = [request.learner.title, settings_caption(request.learner, stated)]
    state.session().settings_line = " · ".join([*learner, *facts, request.world.caption()])


class RunSummary(NamedTuple):
    remark: str
    span: Span  # one colour scale for the learned and the exact values


@cached
def run_summary(request: RunRequest) -> RunSummary:
    run = request.run()
    exact = Scorer(run).exact().by_state.values
    learned = playback.shown_values(run, run.snapshots[-1])
    return RunSummary(run_remark(run), shared_span(run.world, [exact], [learned]))
