"""The variables with which a lane or a judge runs."""

from pathlib import Path

from .git import environment_without_git

_OWN_PREFIXES = ("DIALBOARD_", "DJANGO_")
_OWN_SECRETS = frozenset(["DATABASE_URL", "REDIS_URL", "GITHUB_TOKEN", "LINEAR_API_KEY"])
# A shell leaves the user's folder in these, and the spec with its answers is usually there.
_USERS_PLACES = frozenset(["OLDPWD", "INIT_CWD", "GITHUB_WORKSPACE", "CI_PROJECT_DIR", "_"])


def environment_in(folder: Path) -> dict[str, str]:
    """Return the variables for a program in `folder`, without Dialboard's secrets or the user's folder.

    Git's go too, since one such as `GIT_DIR` would point the program at the user's own repository.
    """
    environment = {}
    for name, value in environment_without_git().items():
        if not name.startswith(_OWN_PREFIXES) and name not in _OWN_SECRETS | _USERS_PLACES:
            environment[name] = value
    environment["PWD"] = str(folder)
    return environment
