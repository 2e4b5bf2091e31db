"""The jobs that a session holds, and what the visitor has done to them with Run and Stop."""

from collections.abc import Collection, Mapping

from gridrl.ui.server.cache import function_name_in
from gridrl.ui.server.pool import Job, Pool
from gridrl.ui.server.work import stopped_job


class HeldJobs:
    """A job is known here by the cache key of its request."""

    def __init__(self) -> None:
        self.by_key: dict[str, Job] = {}  # the jobs whose results are on show, or were lately
        self.approved: set[str] = set()  # the keys that Run was pressed for
        self.stopped: set[str] = set()  # the keys that Stop was pressed for
        self.drew_early = False  # True if the last rerun drew a partial result, and then waited

    def approve(self, key: str) -> None:
        self.approved.add(key)
        self.stopped.discard(key)

    def stop(self, asked: Mapping[str, Job], pool: Pool) -> None:
        """Keeps the result of each of the page's jobs as it stands, and drops older stopped jobs.

        Other visitors may go on with the jobs themselves.
        """
        for key in self.stopped - set(asked):
            self.stopped.discard(key)
            self.by_key.pop(key, None)
        for key, job in asked.items():
            if key not in self.stopped and not job.future.done():
                self.stopped.add(key)
                self.by_key[key] = pool.begin(stopped_job(job))

    def drop_replaced(self, asked: Collection[str]) -> None:
        """Drops each job in whose place the page has asked for another from the same function.

        What Stop kept is in no cache, so a stopped job stays until the next Stop.
        """
        functions_on_show = {function_name_in(key) for key in asked}
        for key in set(self.by_key) - set(asked) - self.stopped:
            if function_name_in(key) in functions_on_show:
                self.by_key.pop(key, None)
