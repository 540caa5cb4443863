"""All settings, driven by the environment. With none set, the site runs on this computer, on SQLite."""

import os
import secrets
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
INSTALLED = (PACKAGE / "templates").is_dir()
ASSETS = PACKAGE if INSTALLED else PACKAGE.parent
DATA_DIR = Path(os.environ.get("LACONIC_DATA_DIR") or (Path.home() / ".laconic" if INSTALLED else ASSETS / "data"))
DATA_DIR = DATA_DIR.expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def stored_secret_key() -> str:
    path = DATA_DIR / "secret-key"
    if not path.exists():
        # Linked into place whole: processes that start together agree, and a full disk leaves no empty key.
        with tempfile.NamedTemporaryFile("w", dir=DATA_DIR) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), end="", file=draft, flush=True)
            path.hardlink_to(draft.name)
    return path.read_text()


SECRET_KEY = os.environ.get("LACONIC_SECRET_KEY") or stored_secret_key()
DEBUG = os.environ.get("LACONIC_DEBUG") == "1"
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
REDIS_URL = os.environ.get("REDIS_URL", "")

# Naming a domain makes the site public: HTTPS only, behind a proxy that sets X-Forwarded-For and -Proto.
DOMAIN = os.environ.get("LACONIC_DOMAIN", "").strip().lower()
if DOMAIN:
    ALLOWED_HOSTS.append(DOMAIN.partition(":")[0])
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading, would bind the lab's other sites too.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# In ten minutes; 0 is no limit. With no domain, every visitor is at this computer.
RUNS_PER_ADDRESS = int(os.environ.get("LACONIC_RUNS_PER_ADDRESS") or (500 if DOMAIN else 0))
PROLIFIC_KEYS_URL = (
    os.environ.get("LACONIC_PROLIFIC_KEYS_URL") or "https://api.prolific.com/.well-known/study/jwks.json"
)
LARGEST_ANONYMOUS_REQUEST = 2**20
# For each web process. Every such download holds a connection to the database.
PUBLIC_DOWNLOADS_AT_ONCE = max(1, 32 // int(os.environ.get("WEB_CONCURRENCY") or 1))
# How long a worker waits for one answer of a classifier.
CLASSIFIER_SECONDS = float(os.environ.get("LACONIC_CLASSIFIER_SECONDS") or 600)

if os.environ.get("DATABASE_URL"):
    # Without the checks, each thread would fail one visitor after a restart of the database, however long after.
    _database = dj_database_url.config(conn_max_age=None, conn_health_checks=True)
    DATABASES: dict[str, dict[str, Any]] = {"default": dict(_database)}
    # Without these, a database whose machine has vanished would hold a process for hours.
    _timeouts = {"connect_timeout": 5, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
    if "postgresql" in DATABASES["default"]["ENGINE"]:
        DATABASES["default"]["OPTIONS"] = _timeouts | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "laconic.sqlite3",
            "CONN_MAX_AGE": None,
            # Without IMMEDIATE, a transaction that reads and then writes fails at once when another one writes.
            # Without secure_delete, an erased answer stays readable in the file.
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "store"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "laconic.site.storage.AtomicFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if os.environ.get("LACONIC_BUCKET"):  # boto3 reads the address and the keys from its own AWS_ variables
    STORAGES["default"] = {
        "BACKEND": "laconic.site.bucket.BucketStorage",
        "OPTIONS": {"bucket_name": os.environ["LACONIC_BUCKET"]},
    }
STATIC_URL = "/static/"
# Swagger UI comes with django-ninja, which as an installed app would be imported by every command.
_ninja: Any = find_spec("ninja")
STATICFILES_DIRS = [ASSETS / "static", ("swagger", Path(_ninja.origin).parent / "static" / "ninja")]
WHITENOISE_USE_FINDERS = True  # so there is no collectstatic step

INSTALLED_APPS = [
    "experiments",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "experiments.views.play.game.shortcut",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "experiments.views.base.languages.one_language_a_request",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "experiments.views.api.access.PersonalTokens",
    "experiments.views.base.middleware.Safeguards",
    "experiments.views.base.resending.LoginRequired",  # a view is private unless it says otherwise
    "django.contrib.messages.middleware.MessageMiddleware",
    "experiments.views.base.repeats.RepeatedForms",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["experiments.templatetags.seen"],
        },
    }
]
ROOT_URLCONF = "laconic.urls"
WSGI_APPLICATION = "laconic.wsgi.application"

CSRF_FAILURE_VIEW = "experiments.views.base.resending.outdated_token"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/studies/"
LOGOUT_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = ["experiments.views.base.limits.ThrottledBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"safe": {"()": "laconic.site.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "WARNING"},  # in place of Django's own handlers
        "experiments": {"level": "INFO" if DOMAIN or REDIS_URL else "WARNING"},
    },
}

LANGUAGE_CODE = os.environ.get("LACONIC_LANGUAGE", "en-gb")
# The site's own translations come before those that are shipped.
LOCALE_PATHS = [DATA_DIR / "locale", PACKAGE.parent / "experiments" / "translations" / "locale"]
TIME_ZONE = "UTC"
