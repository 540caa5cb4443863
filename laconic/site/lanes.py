"""Keeps slow connections and heavy pages from holding up the game, under any threaded web server.

The server has a thread for every request. Between reading the body and writing the reply, that thread needs a place in
a lane to run Django. So no place is held while a visitor is waited for, and the game has two lanes to itself.
"""

import io
import socket
import struct
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from queue import SimpleQueue
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from laconic.site.headers import body_length, has_usable_charset

GAME_PATH = "/play/"
PARTICIPANTS_PATHS = ("/join/", "/run/", "/static/", "/health/")
SMALL_BODY_BYTES = 2**20
STALLED_AFTER_SECONDS = 120
# A thread that wants Python's lock gets it from a busy one after this long. An action needs it a dozen times.
SWITCH_SECONDS = 0.0005


class Lane:
    """A place in it is a database connection, lent to one request at a time. It connects when it is first used."""

    def __init__(self, application: WSGIApplication, places: int) -> None:
        self._application = application
        self._free = [connections.create_connection(DEFAULT_DB_ALIAS) for _ in range(places)]
        for connection in self._free:
            connection.inc_thread_sharing()
        self._waiting: deque[SimpleQueue[BaseDatabaseWrapper]] = deque()
        self._lending = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["wsgi.input"] = io.BytesIO(environ["wsgi.input"].read(min(body_length(environ), SMALL_BODY_BYTES)))
        own = connections[DEFAULT_DB_ALIAS]
        connections[DEFAULT_DB_ALIAS] = lent = self._borrow()
        try:
            return self._application(environ, start_response)
        finally:
            connections[DEFAULT_DB_ALIAS] = own
            self._give_back(lent)

    def _borrow(self) -> BaseDatabaseWrapper:
        with self._lending:
            if self._free:
                return self._free.pop()
            self._waiting.append(turn := SimpleQueue[BaseDatabaseWrapper]())
        return turn.get()

    def _give_back(self, connection: BaseDatabaseWrapper) -> None:
        """Straight to whoever has waited longest. From one shared queue, newcomers could take it first every time."""
        with self._lending:
            if self._waiting:
                self._waiting.popleft().put(connection)
            else:
                self._free.append(connection)


class Lanes:
    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._actions = Lane(application, 4)
        # A new trial may have to wait for its study's lock, which no action needs.
        self._new_trials = Lane(application, 2)
        self._participants_pages = Lane(application, 2)
        self._other_pages = Lane(application, 4)
        self._usual_switch_seconds = sys.getswitchinterval()
        self._others_under_way, self._counting = 0, threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not has_usable_charset(environ.get("CONTENT_TYPE", "")):
            start_response("415 Unsupported Media Type", [("Content-Type", "text/plain")])
            return [b"The Content-Type names a charset that this site does not read. Send UTF-8.\n"]
        path = environ["PATH_INFO"]
        if path.startswith(GAME_PATH):
            lane = self._actions if path.endswith("/act") else self._new_trials
            return lane(environ, start_response)
        with ExitStack() as afterwards:
            # An upload or a streamed download opens the thread's own connection, which it must not keep.
            afterwards.callback(connections.close_all)
            afterwards.enter_context(self._switching_often())
            response: Any
            if body_length(environ) > SMALL_BODY_BYTES:
                # An upload, which Django reads only if it may be sent. It takes as long as its sender does.
                response = self._application(environ, start_response)
            else:
                lane = self._participants_pages if path.startswith(PARTICIPANTS_PATHS) else self._other_pages
                response = lane(environ, start_response)
            afterwards.callback(response.close)
            # Not a wrapper: the server sends a file faster if it sees that it is one.
            response.close = afterwards.pop_all().close
        return response

    @contextmanager
    def _switching_often(self) -> Iterator[None]:
        """Only while there is other work than the game, whose own short requests run best undisturbed."""
        with self._counting:
            self._others_under_way += 1
            sys.setswitchinterval(SWITCH_SECONDS)
        try:
            yield
        finally:
            with self._counting:
                self._others_under_way -= 1
                if not self._others_under_way:
                    sys.setswitchinterval(self._usual_switch_seconds)


def drop_stalled_connections(listener: socket.socket) -> None:
    """Has Linux end a connection that stops in the middle of a request or a reply. Each inherits these options."""
    if sys.platform == "linux" and listener.family != socket.AF_UNIX:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED_AFTER_SECONDS * 1000)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", STALLED_AFTER_SECONDS, 0))
