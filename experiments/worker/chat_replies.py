"""A chat model's replies, in the site's database."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import NamedTuple

from experiments.domain.base import jobs
from experiments.models import ChatReply, Job

# A loaded model outlives a job, so it cannot be given one.
_asking_job: ContextVar[Job | None] = ContextVar("asking_job", default=None)


@contextmanager
def only_while_held(job: Job) -> Iterator[None]:
    """Erasing takes away the jobs that may be asking about a person's image. A reply that comes later is dropped."""
    before = _asking_job.set(job)
    try:
        yield
    finally:
        _asking_job.reset(before)


class StudyReplies(NamedTuple):
    """A reply that any study has been given is used again, and noted for this study too, so that it is exported."""

    observer_id: int

    def get(self, request: str) -> str | None:
        replies = dict(ChatReply.objects.filter(request=request).order_by("pk").values_list("observer", "reply"))
        if self.observer_id in replies or not replies:
            return replies.get(self.observer_id)
        self[request] = reply = next(iter(replies.values()))
        return reply

    def __setitem__(self, request: str, reply: str) -> None:
        with jobs.holding(job) if (job := _asking_job.get()) else nullcontext():
            ChatReply.objects.get_or_create(observer_id=self.observer_id, request=request, defaults={"reply": reply})
