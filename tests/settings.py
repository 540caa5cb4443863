"""The real settings, on a scratch data folder: with SQLite, or with LACONIC_TEST_POSTGRES=1 on a throwaway Postgres."""

import atexit
import os
import shutil
import tempfile

from tests.services import Postgres

for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(name, None)  # never the developer's own
os.environ["LACONIC_PROLIFIC_KEYS_URL"] = "nowhere:"  # no test may reach the real Prolific
os.environ["LACONIC_DATA_DIR"] = tempfile.mkdtemp(prefix="laconic-test-")
atexit.register(shutil.rmtree, os.environ["LACONIC_DATA_DIR"], ignore_errors=True)
if os.environ.get("LACONIC_TEST_POSTGRES"):
    _postgres = Postgres().start()
    atexit.register(_postgres.remove)
    os.environ["DATABASE_URL"] = _postgres.url

from laconic.settings import *  # noqa: E402, F403
from laconic.settings import DATA_DIR, DATABASES  # noqa: E402

if not os.environ.pop("DATABASE_URL", None):  # popped, so that commands started by tests don't inherit it
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}  # a file, since threads share it
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
