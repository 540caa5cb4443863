"""Responses that a browser saves as a file."""

import threading
from collections.abc import Iterable, Iterator

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from experiments.views.base.errors import trouble

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "toml": "application/toml",
    "txt": "text/plain; charset=utf-8",
    "pdf": "application/pdf",
    "svg": "image/svg+xml",
    "zip": "application/zip",
}


def attachment(content: bytes | str, name: str) -> HttpResponse:
    return HttpResponse(content, headers=_headers(name))


def streamed_attachment(chunks: Iterable[bytes], name: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(chunks, headers=_headers(name))


def public_attachment(request: HttpRequest, chunks: Iterator[bytes], name: str) -> HttpResponseBase:
    """A streamed download that anybody may ask for, so only so many may be under way."""
    if not _PublicDownload.places.acquire(blocking=False):
        return trouble(request, 503, "Many people are downloading", "Please try again in a minute.", retry_after=60)
    return streamed_attachment(_PublicDownload(chunks), name)


class _PublicDownload:
    places = threading.BoundedSemaphore(settings.PUBLIC_DOWNLOADS_AT_ONCE)
    turn = threading.Lock()  # they make their pieces one at a time, so that together they load the server as one does

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks

    def __iter__(self) -> "_PublicDownload":
        return self

    def __next__(self) -> bytes:
        with self.turn:
            return next(self._chunks)

    def close(self) -> None:
        """Django calls this once, however the download ends."""
        self.places.release()
        self._chunks = iter(())  # lets go of its files and its cursor


def _headers(name: str) -> dict[str, str | None]:
    return {
        "Content-Type": CONTENT_TYPES[name.rpartition(".")[2]],
        "Content-Disposition": content_disposition_header(True, name),
    }
