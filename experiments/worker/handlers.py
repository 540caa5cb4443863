"""Which function does each kind of job. Dotted paths, so that torch loads only when a job needs it."""

from typing import NamedTuple


class Handler(NamedTuple):
    # Takes the claimed jobs, all of one kind and observer, and ends each inside `jobs.finishing`.
    run: str
    # Takes the first job, and says how many to claim together. Without it, they come one at a time.
    batch_size: str | None = None


HANDLERS = {
    "freeze": Handler("experiments.worker.challenges.pack"),
    "leaderboard": Handler("experiments.worker.challenges.enter"),
    "import": Handler("experiments.worker.curation.import_uploads"),
    "screen": Handler("experiments.worker.curation.screen"),
    "results": Handler("experiments.worker.results.compute"),
    "cross": Handler("experiments.worker.cross_classification.classify"),
    "ladders": Handler("experiments.worker.ladders.render_ladders"),
    "prepare": Handler("experiments.worker.observers.prepare"),
    "search": Handler("experiments.worker.search.search", "experiments.worker.search.batch_size"),
}
