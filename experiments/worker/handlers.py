"""Which function does each kind of job. Dotted paths, so that torch loads only when a job needs it."""

from typing import NamedTuple

from experiments.models import Job


class Handler(NamedTuple):
    # Takes the claimed jobs, all of one kind and observer, and ends each inside `jobs.finishing`.
    run: str
    # Takes the first job, and says how many to claim together. Without it, they come one at a time.
    batch_size: str | None = None


HANDLERS: dict[str, Handler] = {
    Job.Kind.FREEZE: Handler("experiments.worker.challenges.pack"),
    Job.Kind.LEADERBOARD: Handler("experiments.worker.challenges.enter"),
    Job.Kind.TIDY: Handler("experiments.worker.tidying.tidy"),
    Job.Kind.IMPORT: Handler("experiments.worker.curation.import_uploads"),
    Job.Kind.EXPIRE: Handler("experiments.worker.curation.expire_upload"),
    Job.Kind.LIKENESS: Handler("experiments.worker.curation.take_likenesses"),
    Job.Kind.SCREEN: Handler("experiments.worker.curation.screen"),
    Job.Kind.RESULTS: Handler("experiments.worker.results.compute"),
    Job.Kind.PLAN: Handler("experiments.worker.planning.job.plan"),
    Job.Kind.CROSS: Handler("experiments.worker.cross_classification.classify"),
    Job.Kind.LADDERS: Handler("experiments.worker.ladders.render_ladders"),
    Job.Kind.PREPARE: Handler("experiments.worker.observers.prepare"),
    Job.Kind.SCORE: Handler("experiments.worker.scoring.score_ladders"),
    Job.Kind.SEARCH: Handler("experiments.worker.search.search", "experiments.worker.search.batch_size"),
}
