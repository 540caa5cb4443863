"""The endpoint, which only the installation's environment names. Its key leaves this module only in a request."""

import base64
import json
import os
import re
import time
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlsplit

from laconic.core.errors import LaconicError

URL, KEY, MODELS = "LACONIC_CHAT_URL", "LACONIC_CHAT_KEY", "LACONIC_CHAT_MODELS"
PARAMETERS, AT_ONCE = "LACONIC_CHAT_PARAMETERS", "LACONIC_CHAT_AT_ONCE"
DEFAULT_PARAMETERS = '{"temperature": 0, "max_tokens": 64}'
RETRIES = 5
BACKOFF = 1.0  # seconds, doubled at each retry
LONGEST_WAIT = 60  # seconds, whatever Retry-After says
TIMEOUT = (10, 300)  # seconds to connect, and to reply
REST = 20  # seconds after a request has failed for good, in which others fail at once
LONGEST_RESPONSE = 1_000_000  # bytes
LONGEST_REPLY = 2000  # characters


def offered_models() -> list[str]:
    """If the admin lists any, no other may be named."""
    return [name.strip() for name in os.environ.get(MODELS, "").split(",") if name.strip()]


def takes_any_model() -> bool:
    return bool(os.environ.get(URL)) and not offered_models()


def check_model(model: str) -> None:
    """Refuse a model that this installation could not ask. Sends nothing."""
    Endpoint.configured()
    if (offered := offered_models()) and model not in offered:
        raise LaconicError(f"“{model}” is not among this site's chat models: {', '.join(offered)}")


@dataclass
class Endpoint:
    url: str = field(repr=False)  # it may hold a password
    key: str = field(repr=False)
    parameters: dict[str, Any]
    at_once: int
    _failure: str = ""
    _resting_until: float = 0

    @classmethod
    def configured(cls) -> Self:
        if not (url := os.environ.get(URL, "").strip()):
            raise LaconicError(f"A chat model needs an endpoint, which an admin sets with {URL}")
        try:
            parameters = dict(json.loads(os.environ.get(PARAMETERS) or DEFAULT_PARAMETERS))
            at_once = max(1, int(os.environ.get(AT_ONCE) or 4))
        except (ValueError, TypeError):
            raise LaconicError(f"{PARAMETERS} must be a JSON object, and {AT_ONCE} a whole number") from None
        if not re.match(r"https?://[\w\[]", url):
            raise LaconicError(f"{URL} must be an address such as http://localhost:11434/v1")
        if not re.fullmatch(r"[!-~]*", key := os.environ.get(KEY, "").strip()):
            raise LaconicError(f"{KEY} holds a space or another character that no key has")
        return cls(url, key, parameters, at_once)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def ask(self, model: str, question: str, png: bytes) -> str:
        """The text of the reply. An endpoint that is down costs one round of retries, not one for each photo."""
        if time.monotonic() < self._resting_until:
            raise LaconicError(self._failure)
        image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + base64.b64encode(png).decode()}}
        message = {"role": "user", "content": [image, {"type": "text", "text": question}]}
        try:
            text = _text_of(self._post({**self.parameters, "model": model, "messages": [message], "stream": False}))
        except LaconicError as error:
            self._failure = f"The chat endpoint at {self.host} {self._without_key(str(error))[:500]}"
            self._resting_until = time.monotonic() + REST
            raise LaconicError(self._failure) from None
        return self._without_key(text)[:LONGEST_REPLY]

    def _post(self, request: dict[str, Any]) -> bytes:
        import requests
        from urllib3.exceptions import HTTPError
        from urllib3.util import Retry

        retries = Retry(
            RETRIES,
            read=1,  # a slow server may still be at work on the request, and more of them would only slow it further
            allowed_methods=["POST"],
            status_forcelist=[408, 429, 500, 502, 503, 504, 529],
            backoff_factor=BACKOFF,
            backoff_max=LONGEST_WAIT,
            retry_after_max=LONGEST_WAIT,
            raise_on_status=False,
        )
        base = urlsplit(self.url)
        url = base._replace(path=base.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions").geturl()
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            with requests.Session() as session:
                session.mount(f"{base.scheme}://", requests.adapters.HTTPAdapter(max_retries=retries))
                # No redirect is followed, so photos go only where the admin said.
                response = session.post(
                    url, json=request, headers=headers, timeout=TIMEOUT, allow_redirects=False, stream=True
                )
                body = response.raw.read(LONGEST_RESPONSE, decode_content=True)
        except (requests.RequestException, HTTPError) as error:  # their texts quote the address
            raise LaconicError(f"gave no reply ({type(error).__name__}). Check that it is running.") from None
        if response.status_code in (401, 403):  # such replies often quote a part of the key
            raise LaconicError(f"refused the key (status {response.status_code}). An admin should check {KEY}.")
        if response.status_code != 200:
            raise LaconicError(f"replied with status {response.status_code}: {body.decode(errors='replace')}")
        return body

    def _without_key(self, text: str) -> str:
        # Local servers are given placeholders such as "x", which are no secret and would be found in every word.
        text = text.replace(self.key, "[key]") if len(self.key) >= 8 else text
        return text.replace("\0", "").encode(errors="replace").decode()  # what no database stores


def _text_of(body: bytes) -> str:
    """Without the thinking that some models put first."""
    try:
        choice = json.loads(body)["choices"][0]
        text = choice["message"].get("content") or choice["message"].get("refusal") or ""
        text = re.sub(r"(?s)\A.*</think>|<think>.*\Z", "", text).strip()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise LaconicError(f"gave a reply that is no chat completion. An admin should check {URL}.") from None
    if not text and choice.get("finish_reason") == "length":
        raise LaconicError(f"ran out of tokens before the model had answered. An admin can allow more in {PARAMETERS}.")
    return text
