"""A question's heavy work goes through the cache and the queue, as its page's does."""

from collections.abc import Callable
from functools import partial

from gridrl.course.source import Source, T, finished
from gridrl.experiments.comparing import Comparison
from gridrl.experiments.replay import Replay
from gridrl.experiments.requests import FlipsRequest
from gridrl.experiments.solving import Flips
from gridrl.experiments.training import Run
from gridrl.lazy import lazy
from gridrl.parameters import Values
from gridrl.ui.panels.compare.comparisons import CompareRequest
from gridrl.ui.panels.learning import one_update
from gridrl.ui.panels.learning.runs import RunRequest
from gridrl.ui.panels.planning import flips
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import key_of


class AppSource(Source):
    def planned(self, work: Callable[..., T], *arguments: object) -> T:
        key = key_of(work, self.plan, arguments)
        return jobs.current().bounded(key, partial(work, self.plan, *arguments))

    def searched(self, request: FlipsRequest) -> Flips:
        return flips.found_flips(request)

    def trained(self, algorithm: str, settings: Values) -> Run:
        request = RunRequest(self.world, algorithm, settings, jobs.step_limit())
        return finished(request.trained().run())

    @lazy
    def replay(self) -> Replay:
        """It does not wait for the episodes after its own."""
        request = RunRequest(self.world, *self.training, jobs.step_limit())
        early = request.beginning().run()
        if early.complete:
            self.check_episode(len(early.steps))
        return finished(one_update.recorded(request, early, self.question.episode).result)

    @lazy
    def comparison(self) -> Comparison:
        return finished(CompareRequest.of(self.settings).compared().comparison())
