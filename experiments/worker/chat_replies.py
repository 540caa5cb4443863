"""A chat model's replies, in the site's database."""

from typing import NamedTuple

from experiments.models import ChatReply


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
        ChatReply.objects.get_or_create(observer_id=self.observer_id, request=request, defaults={"reply": reply})
