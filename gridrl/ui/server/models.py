"""A world's model can take megabytes, so a session keeps models only while its page is drawn."""

from gridrl.experiments.batches import Batch
from gridrl.experiments.trials import Trial
from gridrl.ui.server.pool import Job
from gridrl.ui.session.state import Session
from gridrl.worlds.base import AnyWorld


def forget_models(session: Session) -> None:
    """Each world builds its model again when the model is next needed."""
    worlds = [session.settings.world, session.history.steps.original]
    for job in list(session.jobs.by_key.values()):
        worlds += worlds_in(job)
    for world in worlds:
        world.forget_model()


def worlds_in(job: Job) -> list[AnyWorld]:
    """The worlds that the job's result holds. A compressed result holds none."""
    batch = job.result
    if not isinstance(batch, Batch):
        return []
    worlds = [batch.world]
    for trial in list(batch.results.values()):  # a copy, as the job's thread adds to the results
        if isinstance(trial, Trial) and trial.result:
            worlds.append(trial.result.world)
    return worlds
