"""The real settings, in a folder of their own, with a database on disk as users have."""

import atexit
import os
import shutil
import tempfile

from tests.services import ON_POSTGRES

# Neither the tests nor the processes that they start may reach the caller's own data or services.
_CALLERS = ("DIALBOARD_", "DATABASE_URL", "REDIS_URL", "CELERY_", "PG", "GITHUB_", "LINEAR_")
for name in [name for name in os.environ if name.startswith(_CALLERS)]:
    del os.environ[name]
os.environ["DIALBOARD_HOME"] = _home = tempfile.mkdtemp(prefix="dialboard-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from dialboard.databases import database  # noqa: E402
from dialboard.settings import *  # noqa: E402, F403
from dialboard.settings import DATABASES, HOME  # noqa: E402

if ON_POSTGRES:
    # It leads nowhere until conftest.py has started a server.
    DATABASE_URL = f"postgres:///dialboard?host={HOME}"
    DATABASES["default"] = database(DATABASE_URL, HOME)
else:
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
