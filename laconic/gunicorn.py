"""The production web server's settings: gunicorn -c python:laconic.gunicorn. GUNICORN_CMD_ARGS overrides them."""

import os

wsgi_app = "laconic.wsgi"
bind = "127.0.0.1:8000"
workers = int(os.environ.get("WEB_CONCURRENCY") or min(max(os.cpu_count() or 1, 2), 8))
# Each thread keeps a connection, and Postgres allows 100.
worker_class, threads = "gthread", 4
keepalive = 130  # longer than the proxy's two minutes, so that it never sends on a connection that we are closing
preload_app = True
control_socket_disable = True
# Through the site's own log, which hides tokens. There is no access log, since it would hold addresses.
logconfig_dict = {
    "formatters": {"safe": {"()": "laconic.site.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"gunicorn.error": {"level": "INFO", "propagate": True}, "gunicorn.access": {"level": "ERROR"}},
}
