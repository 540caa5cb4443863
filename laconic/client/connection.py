"""Requests to one site, which are the only place that its token goes."""

import ipaddress
import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import LocationParseError
from urllib3.util import Retry, parse_url

from laconic.core.errors import LaconicError

TIMEOUTS = (30, 900)  # seconds to connect, and to wait for a reply: a table is written whole before it is sent
# For about a minute, so that watching a study outlasts a restart of the site. Only reading is ever repeated.
PATIENCE = Retry(
    7, backoff_factor=0.5, allowed_methods=["GET"], status_forcelist=[502, 503, 504], other=0, raise_on_status=False
)


class SiteError(LaconicError):
    """The site refused a request. `status` is the HTTP status."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def site_root(address: str) -> str:
    """From a host's name or any address on the site. It is HTTPS, unless the site is on this computer."""
    try:
        # The parser that will make the connection, so that the host checked here is the one reached.
        url = parse_url(text if "://" in (text := address.strip()) else f"//{text}")
    except LocationParseError:
        url = None
    if not url or not url.host or url.auth or url.scheme not in (None, "http", "https"):
        raise LaconicError("Give the site's address, such as https://laconic.example.org or http://127.0.0.1:8000.")
    is_local = _is_local(url.host)
    if url.scheme == "http" and not is_local:
        raise LaconicError(f"Over http:// anybody on the way could read your token. Use https://{url.netloc}.")
    return f"{url.scheme or ('http' if is_local else 'https')}://{url.netloc}"


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Connection:
    def __init__(self, address: str, token: str) -> None:
        if not re.fullmatch(r"laconic_\w+", token := token.strip(), re.ASCII):
            raise LaconicError(
                "Give a personal token, which begins with laconic_, or set LACONIC_TOKEN to one. "
                "Make it on the site, under Tokens."
            )
        if re.fullmatch(r"laconic_[0-9a-f]{40}", address.strip()):  # it would be looked up as a host's name
            raise LaconicError("Give the site's address first, and then the token.")
        self.root, self._token, self._session = site_root(address), token, requests.Session()
        self._session.auth = self._authorise  # as a mere header, an entry in ~/.netrc would replace it
        self._session.trust_env = self.root.startswith("https:")  # a proxy could read plain HTTP

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def be_patient(self) -> None:
        """Once the site has answered. Before that, a failure more likely means a wrong address."""
        self._session.close()
        self._session.mount(self.root, HTTPAdapter(max_retries=PATIENCE))

    def close(self) -> None:
        self._session.close()

    def get(self, path: str) -> Any:
        return self.ask("GET", path)

    def post(self, path: str, body: Any = None) -> Any:
        try:
            text = json.dumps(body, default=_plain)
        except TypeError as error:
            raise LaconicError(f"This cannot be sent to the site: {error}") from error
        return self.ask("POST", path, data=text, headers={"Content-Type": "application/json"})

    def ask(self, method: str, path: str, **options: Any) -> Any:
        with self._reply(method, path, **options) as reply:
            try:
                return reply.json() if reply.status_code != 204 else None
            except requests.JSONDecodeError:
                raise self._no_api(reply) from None

    def download(self, path: str, file: IO[bytes], **query: Any) -> None:
        with self._reply("GET", path, params=query, stream=True) as reply:
            file.writelines(reply.iter_content(2**20))

    @contextmanager
    def _reply(self, method: str, path: str, **options: Any) -> Iterator[requests.Response]:
        url = f"{self.root}/api/v1/{path}"
        try:
            with self._session.request(method, url, allow_redirects=False, timeout=TIMEOUTS, **options) as reply:
                if reply.status_code >= 300:
                    raise self._refusal(reply)
                yield reply
        except requests.RequestException as error:
            raise LaconicError(f"The connection to {self.root} failed: {_first_cause(error)}") from None

    def _refusal(self, reply: requests.Response) -> SiteError:
        if reply.is_redirect:
            there = reply.headers["Location"].partition("?")[0]
            advice = "A token is never sent on. If that is your site, connect to its address."
            return SiteError(f"{self.root} redirects to {there:.200}. {advice}", reply.status_code)
        try:
            return SiteError(reply.json()["error"], reply.status_code)
        except (ValueError, KeyError, TypeError):
            return self._no_api(reply)

    def _no_api(self, reply: requests.Response) -> SiteError:
        advice = "Check the address, and that the site is running Laconic 0.2.0 or later."
        return SiteError(
            f"{self.root} answered {reply.status_code}, but not as the API does. {advice}", reply.status_code
        )


def _plain(value: Any) -> Any:
    """A notebook's numbers and lists are often numpy's or pandas's."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"{value!r:.60} is not a text, number, list or dict.")


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(earlier) if (earlier := error.__cause__ or error.__context__) else error


def polling(longest_pause: float, timeout: float | None, waiting_for: str) -> Iterator[None]:
    """Yields at once, then after ever longer pauses."""
    started, pause = time.monotonic(), 0.1
    while True:
        yield
        left = float("inf") if timeout is None else started + timeout - time.monotonic()
        if left <= 0:
            raise LaconicError(f"After {timeout:g} seconds, still waiting for {waiting_for}. The site carries on.")
        time.sleep(min(pause, longest_pause, left))
        pause = min(pause * 1.5, longest_pause)
