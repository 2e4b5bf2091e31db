"""The run that the sidebar asks for."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gridrl.algorithms import LEARNERS
from gridrl.charts import playback
from gridrl.charts.palette import Span
from gridrl.charts.scenes import shared_span
from gridrl.declaring import Learner, settings_caption
from gridrl.experiments.bandits import worded, worded_caption
from gridrl.experiments.remarks import run_remark
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.tables import episodes_frame, experience_frame
from gridrl.experiments.training import MANY_EPISODES, Run, train, train_lightly
from gridrl.settings.requests import training_of
from gridrl.settings.views import LearningView
from gridrl.settings.whole import Settings
from gridrl.ui import show, sidebar, snippets
from gridrl.ui.content import Shown
from gridrl.ui.controls import among
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, cached, key_of
from gridrl.ui.session import state
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.episodes import episode_labels

EARLY_STEPS = 25_000  # for the first picture of a long run, which then starts again
DOWNLOAD_STEPS = 100_000  # the most steps that a table of experience holds
USUAL_STEPS = 20  # in an episode, for a guess at how long a run will be


class RunRequest(NamedTuple):
    """What to train. Once the request is trained, it also holds the run."""

    world: AnyWorld
    algorithm: str
    settings: dict[str, Any]
    budget: int  # steps of work
    ready: Ready[Run] | None = None

    @property
    def learner(self) -> Learner:
        return LEARNERS[self.algorithm]

    def trained(self) -> "RunRequest":
        """This request with its run. A long run is partial at first, and redrawn when done."""
        world = self.world
        episodes = self.settings["episodes"]
        total_steps = self.settings["total_steps"]
        snapshots = playback.snapshot_count(world)
        task = partial(train_lightly, world, self.algorithm, snapshots=snapshots, **self.settings)
        likely_steps = total_steps or USUAL_STEPS * episodes
        light = likely_steps <= jobs.LIGHT_STEPS and world.model.n_states <= jobs.LARGE_STATES
        if light or self.budget <= jobs.LIGHT_STEPS:
            early_budget = min(self.budget, jobs.LIGHT_STEPS)
        else:
            early_budget = min(self.budget, EARLY_STEPS)
        if episodes > MANY_EPISODES and not total_steps:
            jobs.current().take_turn()  # the run's record of every episode takes tens of megabytes
        run = jobs.current().call(
            key_of(train, self),
            partial(task, budget=self.budget),
            early=partial(task, budget=early_budget),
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
        """The Python for the run. It states the budget, unless the run is known to fit in it."""
        settings = dict(self.settings)
        if not self.ready:
            settings["budget"] = self.budget
        elif not self.run().complete:
            settings["budget"] = self.run().budget
        if settings["total_steps"]:
            del settings["episodes"]
        return snippets.call("train", "world", snippets.algorithm(self.algorithm), **settings)

    def snippet(self, *lines: str) -> str:
        return snippets.snippet(self.world, f"run = {self.call()}", *lines)

    def history_tables(self) -> show.CsvTables:
        """The downloads that tell what happened in the run. A long run gives only its start."""
        run = self.run()
        episodes_that_fit = int(np.searchsorted(run.steps.cumsum(), DOWNLOAD_STEPS, "right"))
        count = max(episodes_that_fit, 1)

        def experience() -> pd.DataFrame:
            return experience_frame(self.world, run.episodes(count))

        def episodes() -> pd.DataFrame:
            table = episodes_frame(run)
            if labels := episode_labels(run.experience):
                table["episode"] = labels[: len(table)]
            return table

        if count != len(run.steps):
            return {"Episodes": episodes, f"First {count} episodes": experience}
        return {"Episodes": episodes, "Experience": experience, "Counted model": run.counted_model}


def headline(request: RunRequest, shown: Shown) -> None:
    """Shows a view's sentence, and if the run is partial, says why."""
    run = request.run()
    sentence = shown.sentence
    if not run.complete:
        if run.budget == request.budget:
            sentence += f" The run stopped at the limit of {request.budget:,} steps of work."
        else:
            sentence += " The run is not finished."
    show.headline(sentence, shown.exports)


def controls(settings: Settings, view: LearningView) -> None:
    page = view.scope
    chosen = settings.learners.on(page)
    is_given = view.source == "given"
    sources = {"sampled": "Sampled", "given": worded(settings.world, "Your episodes")}
    source_control = partial(among, view, LearningView.source, sources, "buttons")
    sidebar.learner(chosen, page, page, is_given, more=source_control)


def run_request(settings: Settings, page: str) -> RunRequest:
    """Raises an error if the page's given episodes cannot be read."""
    algorithm, training = training_of(settings, page)
    return RunRequest(settings.named_world, algorithm, training, jobs.step_limit())


def share_settings(request: RunRequest, *facts: str, without: str = "") -> None:
    """Gives Share the settings in force, `without` a setting that the view varies."""
    stated = {name: value for name, value in request.settings.items() if name != without}
    caption = settings_caption(request.learner, stated)
    caption = worded_caption(request.world, caption)
    parts = [request.learner.title, caption, *facts, request.world.rules.caption()]
    session = state.session()
    session.on_show.settings_line = " · ".join(parts)


class RunSummary(NamedTuple):
    remark: str
    span: Span  # one colour scale for the learned and the exact values


@cached
def run_summary(request: RunRequest) -> RunSummary:
    run = request.run()
    exact = Scorer(run).exact().by_state.values
    learned = playback.shown_values(run, run.snapshots[-1])
    return RunSummary(run_remark(run), shared_span(run.world, [exact], [learned]))
