"""The production web server's settings: gunicorn -c python:laconic.gunicorn. GUNICORN_CMD_ARGS overrides them."""

import gc
import os
from importlib import import_module
from typing import Any

from gunicorn.glogging import Logger

from laconic.site.lanes import drop_stalled_connections


class WithoutAccessLog(Logger):
    def access(self, *_: Any) -> None:
        """It would hold addresses. Setting its level is not enough to spare each request the making of its line."""


wsgi_app = "laconic.wsgi"
bind = "127.0.0.1:8000"
# Each keeps up to twelve connections to Postgres, which allows 100.
workers = int(os.environ.get("WEB_CONCURRENCY") or min(max(os.cpu_count() or 1, 2), 4))
os.environ["WEB_CONCURRENCY"] = str(workers)  # the site shares out its downloads by this
# Threads start as they are needed, and few run Django at once: see laconic.site.lanes.
worker_class, threads, worker_connections = "gthread", 1000, 2000
keepalive = 130  # longer than the proxy's two minutes, so that it never sends on a connection that we are closing
preload_app = True
control_socket_disable = True
logger_class = WithoutAccessLog
# Through the site's own log, which hides tokens.
logconfig_dict = {
    "formatters": {"safe": {"()": "laconic.site.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"gunicorn.error": {"level": "INFO", "propagate": True}},
}


def when_ready(server: Any) -> None:
    for listener in server.LISTENERS:  # first, since visitors can already connect
        drop_stalled_connections(listener.sock)
    # Workers are forked after this. None then holds up its first visitors to import the views, or pauses the game
    # while the garbage collector looks through all that was imported.
    import_module("laconic.urls")
    gc.freeze()
