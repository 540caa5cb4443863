"""Responses that a browser saves as a file."""

from collections.abc import Iterable

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "pdf": "application/pdf",
    "svg": "image/svg+xml",
    "zip": "application/zip",
}


def attachment(content: bytes | str, name: str) -> HttpResponse:
    return HttpResponse(content, headers=_headers(name))


def streamed_attachment(chunks: Iterable[bytes], name: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(chunks, headers=_headers(name))


def _headers(name: str) -> dict[str, str | None]:
    return {
        "Content-Type": CONTENT_TYPES[name.rpartition(".")[2]],
        "Content-Disposition": content_disposition_header(True, name),
    }
