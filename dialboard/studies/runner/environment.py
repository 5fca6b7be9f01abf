"""The variables with which a lane or a judge runs."""

import os
from collections.abc import Mapping
from pathlib import Path

_OWN_PREFIXES = ("DIALBOARD_", "DJANGO_")
_OWN_SECRETS = frozenset(["DATABASE_URL", "REDIS_URL", "GITHUB_TOKEN", "LINEAR_API_KEY"])
# A shell leaves the user's folder in these, and the spec with its answers is usually there.
_USERS_PLACES = frozenset(["OLDPWD", "INIT_CWD", "GITHUB_WORKSPACE", "CI_PROJECT_DIR"])


def environment_in(folder: Path, inherited: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Return the inherited variables for a program in `folder`, without Dialboard's secrets or the user's folder."""
    environment = {}
    for name, value in inherited.items():
        if not name.startswith(_OWN_PREFIXES) and name not in _OWN_SECRETS | _USERS_PLACES:
            environment[name] = value
    environment["PWD"] = str(folder)
    return environment
