"""A synthetic repository and a study of it, whose lanes answer at once, so that all the time is the runner's."""

import json
import subprocess
from pathlib import Path
from random import Random

FILES = 1_000
LINES_A_FILE = 200
CASES = 20
LANES = 2
REVIEWS = CASES * LANES


def write_study(folder: Path) -> Path:
    """Return the spec, after making its repository. Each case undoes a fix of one line."""
    repository = folder / "repository"
    repository.mkdir(parents=True)
    _git(repository, "init")
    random = Random(1)
    for number in range(FILES):
        lines = [f"value_{line} = compute({random.getrandbits(64)})\n" for line in range(LINES_A_FILE)]
        path = repository / _file_name(number)
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(lines))
    _commit(repository)
    cases = []
    for number in range(CASES):
        path = repository / _file_name(number)
        path.write_text(path.read_text().replace("value_9 =", "fixed_9 ="))
        cases.append({"id": f"case-{number}", "revert": _commit(repository)})
    answer = {"findings": [{"path": _file_name(0), "line": 10, "title": "A wrong name"}], "cost_usd": 0.1}
    lane = {"command": ["echo", json.dumps(answer)], "format": "json"}
    lanes = {f"lane-{number}": lane for number in range(LANES)}
    spec = folder / "study.yaml"
    spec.write_text(json.dumps({"name": "synthetic", "repo": "repository", "cases": cases, "lanes": lanes}))
    return spec


def _file_name(number: int) -> str:
    return f"package_{number % 50}/module_{number}.py"


def _commit(repository: Path) -> str:
    _git(repository, "add", "--all")
    _git(repository, "commit", "--no-gpg-sign", "--no-verify", "--message", "Change")
    return _git(repository, "rev-parse", "HEAD")


def _git(repository: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    command = ["git", "-C", repository, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()
