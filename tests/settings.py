"""The real settings, in a folder of their own, with a database on disk as users have."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("DIALBOARD_")]:
    del os.environ[name]
os.environ["DIALBOARD_HOME"] = _home = tempfile.mkdtemp(prefix="dialboard-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from dialboard.settings import *  # noqa: E402, F403
from dialboard.settings import DATABASES, HOME  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
