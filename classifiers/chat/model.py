"""A chat model as a label-only classifier."""

import hashlib
import io
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

import numpy as np
from PIL import Image

from classifiers.chat.endpoint import Endpoint
from classifiers.chat.replies import Replies, class_named
from classifiers.protocol import TraceableClassifier, answers_as_scores, stretched_to
from laconic.core.errors import LaconicError

# Servers refuse tiny images, and some crop those that are not square.
SIZE = (512, 512)


class StoredChatModel(TraceableClassifier):
    """Answers from stored replies alone, so it can check a bundle without sending anything."""

    label_only = True
    input_handling = f"{stretched_to(SIZE)} and sent as a PNG; what its endpoint then did to the image is not known"

    def __init__(self, source: str, question: str, names: Sequence[str], replies: Replies) -> None:
        self.source, self.prompts = source, (question,)
        self._names, self._replies = names, replies

    def probabilities(self, images: Sequence[Image.Image]) -> np.ndarray:
        requests, replies, unasked = [], {}, {}
        for image in images:
            requests.append(request := request_hash(self.source, self.prompts, image))
            if (reply := self._replies.get(request)) is None:
                unasked[request] = image
            else:
                replies[request] = reply
        if unasked:
            replies |= self._ask(unasked)
        return answers_as_scores([class_named(replies[request], self._names) for request in requests], len(self._names))

    def _ask(self, images: dict[str, Image.Image]) -> dict[str, str]:
        raise LaconicError(f"no reply is stored for an image that was shown to {self.source}")


class ChatModel(StoredChatModel):
    """Asks for what is not stored. The replies are read and stored on the caller's thread, which may use a database."""

    def __init__(self, model: str, question: str, names: Sequence[str], replies: Replies) -> None:
        self._model, self._endpoint = model, Endpoint.configured()
        parameters = json.dumps(self._endpoint.parameters, sort_keys=True)
        super().__init__(f"{model} at {self._endpoint.host}, asked with {parameters}", question, names, replies)
        self.device = self._endpoint.host

    def _ask(self, images: dict[str, Image.Image]) -> dict[str, str]:
        replies = {}
        pool = ThreadPoolExecutor(self._endpoint.at_once, "chat")
        try:
            asked = {pool.submit(self._reply_to, image): request for request, image in images.items()}
            # Each reply is stored as it comes, even if another request has failed.
            for future in as_completed(asked):
                if not future.exception():
                    replies[asked[future]] = self._replies[asked[future]] = future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        for future in asked:
            future.result()
        return replies

    def _reply_to(self, image: Image.Image) -> str:
        _sent(image).save(png := io.BytesIO(), "PNG", compress_level=3)
        return self._endpoint.ask(self._model, self.prompts[0], png.getvalue())


def request_hash(source: str, prompts: Sequence[str], image: Image.Image) -> str:
    """What a reply is stored under."""
    return hashlib.sha256(json.dumps([source, *prompts]).encode() + _sent(image).tobytes()).hexdigest()


def _sent(image: Image.Image) -> Image.Image:
    return image.resize(SIZE, Image.Resampling.BILINEAR)
