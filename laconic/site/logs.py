"""Log lines that are safe to keep and to share: no tokens, links that act as passwords, or platform ids."""

import copy
import logging
import re

from django.http import HttpRequest

from laconic.site.outages import describe_outage

_STALLED = (TimeoutError, BlockingIOError)
_GROUP = re.compile(r"\(\?P(<\w+>)[^)]*\)")
_PRIVATE = [
    (re.compile(r"(?<![0-9a-f])[0-9a-f]{16,40}(?![0-9a-f])"), "<token>"),  # a photo's digest is longer
    (re.compile(r"/welcome/[^\s<]+"), "/welcome/<token>"),
    (re.compile(r"\?[^\s=?]+=\S*"), "?<query>"),
    (re.compile(r"^DETAIL:.*", re.MULTILINE), "DETAIL: <values>"),  # Postgres quotes the row that it refused
]


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", "%Y-%m-%d %H:%M:%S", "{")

    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        record.msg, record.args = record.getMessage(), None
        request = getattr(record, "request", None)
        if isinstance(request, HttpRequest) and request.resolver_match:
            route = _GROUP.sub(r"\1", request.resolver_match.route).strip("^$")
            record.msg = record.msg.replace(request.path, f"{request.method} /{route}")
        if record.exc_info and (outage := describe_outage(record.exc_info[1])):
            # One line, as every request meets it until it is over.
            record.msg, record.exc_info, record.exc_text = f"{record.msg}. {outage}", None, None
        elif 400 <= getattr(record, "status_code", 0) < 500:  # the visitor's fault, so there is no code to look into
            record.exc_info = record.exc_text = None
        elif record.name == "gunicorn.error" and record.exc_info and isinstance(record.exc_info[1], _STALLED):
            record.msg, record.exc_info, record.exc_text = "Dropped a connection that had stalled", None, None
        line = super().format(record)
        for pattern, stand_in in _PRIVATE:
            line = pattern.sub(stand_in, line)
        return line
