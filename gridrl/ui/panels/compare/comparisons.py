"""The comparison that the sidebar asks for."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from gridrl.experiments.batches import Batch
from gridrl.experiments.comparing import Comparison, planned_comparison
from gridrl.settings.requests import comparison_of
from gridrl.settings.whole import Settings
from gridrl.ui import show, snippets
from gridrl.ui.content import Shown
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, key_of
from gridrl.wording import counted
from gridrl.worlds.base import AnyWorld

# One rerun's panels ask several times, and a comparison remembers the tables that it has made.
_comparison = lru_cache(maxsize=2)(Comparison.of)


class CompareRequest(NamedTuple):
    """What to compare. Once the request is started, it also holds the runs that are done."""

    world: AnyWorld
    entries: list[dict[str, Any]]  # each entry's algorithm and its own settings
    shared: dict[str, Any]  # the settings that all the entries have
    seeds: int
    budget: int  # steps of work
    ready: Ready[Batch] | None = None

    @classmethod
    def of(cls, settings: Settings) -> "CompareRequest":
        entries, shared = comparison_of(settings)
        return cls(settings.named_world, entries, shared, settings.compare.seeds, jobs.step_limit())

    def started(self, key: str, planned: Callable[[int], Batch]) -> "CompareRequest":
        """This request with the seeds that are done. The page is redrawn when all are done."""
        batch = jobs.current().trials(key, planned, self.budget)
        return self._replace(ready=Ready(batch, batch.seeds_done))

    def compared(self) -> "CompareRequest":
        """This request, started as a plain comparison and not as a parameter study."""

        def planned(budget: int) -> Batch:
            return planned_comparison(
                self.world, self.entries, self.seeds, budget, self.shared, book_names=True
            )

        return self.started(key_of(planned_comparison, self), planned)

    @property
    def batch(self) -> Batch:
        assert self.ready
        return self.ready.result

    def comparison(self) -> Comparison:
        return _comparison(self.batch)

    def snippet(self, call: str, *lines: str) -> str:
        entries = snippets.entries(self.entries)
        return snippets.snippet(self.world, entries, f"result = {call}", "print(result)", *lines)

    def call(self) -> str:
        """The Python for the seeds that are done."""
        seeds = self.comparison().seeds
        return snippets.call("compare", "world", "entries", seeds=seeds, **self.shared)

    def tables(self) -> show.CsvTables:
        result = self.comparison()
        return {"Summary": result.summary.reset_index, "Every seed": result.runs.copy}

    def headline(self, shown: Shown) -> None:
        """Shows a tab's sentence, and says so if the limit on work has left seeds out."""
        batch = self.batch
        sentence = shown.sentence
        if batch.seeds_done < batch.seeds and batch.work > self.budget:
            sentence += (
                f" The other seeds do not fit in the limit of {self.budget:,} steps of work."
            )
        show.headline(sentence, shown.exports)

    def opening(self, seeds: int, complete: bool) -> str:
        """How each tab's sentence begins."""
        if complete:
            return f"Over {counted(seeds, 'seed')}"
        return f"**Partial result:** over {seeds} of {self.seeds} seeds"
