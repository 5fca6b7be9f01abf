"""Small git repositories, and specs about them."""

import json
import os
import subprocess
import sys

from dialboard.studies.runner.cases import prepare_cases
from dialboard.studies.runner.git import environment_without_git
from dialboard.studies.runner.spec import read_spec

QUIET_LANE = f"quiet: {{command: [{json.dumps(sys.executable)}, -c, pass], format: json}}"


def git(folder, *arguments, feed=None):
    identity = ["-c", "user.name=Fixer", "-c", "user.email=fixer@example.com"]
    environment = environment_without_git() | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        ["git", "-C", folder, *identity, *arguments], env=environment, input=feed, capture_output=True, check=True
    )
    return done.stdout.decode(errors="replace").strip()


def numbered(count, **replaced):
    """Return a file's text, such as numbered(9, l4="other") with its fourth line replaced. None removes a line."""
    lines = [replaced.get(f"l{number}", f"line {number}") for number in range(1, count + 1)]
    return "".join(f"{line}\n" for line in lines if line is not None)


class History:
    """A repository called shop, with a folder beside it for the spec."""

    def __init__(self, parent, *init_options):
        self.parent = parent
        self.folder = parent / "shop"
        self.study = parent / "study"
        self.study.mkdir()
        self.preparations = 0
        git(parent, "init", "-q", "-b", "main", *init_options, "shop")

    def git(self, *arguments, feed=None):
        return git(self.folder, *arguments, feed=feed)

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, message, files):
        self.write(files)
        self.git("add", "--all", "--force")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def patch(self, name, files):
        """Write the patch that makes these edits beside the spec, and leave the repository as it was."""
        self.write(files)
        self.git("add", "--all")
        self.git("diff", "--cached", "--binary", f"--output={self.study / name}")
        self.git("reset", "-q", "--hard")
        return self.study / name

    def spec(self, *cases, lanes=(QUIET_LANE,), more="", repo="../shop"):
        """Write a spec whose first case is on line 4."""
        lines = ["name: secret-study", f"repo: {repo}", "cases:"]
        lines += [f"  - {case}" for case in cases]
        lines += ["lanes:", *[f"  {lane}" for lane in lanes], more]
        path = self.study / "study.yaml"
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    def prepared(self, path):
        self.preparations += 1
        return prepare_cases(read_spec(path), self.parent / f"prepared-{self.preparations}")

    def case(self, text, **keys):
        [case] = self.prepared(self.spec(text, **keys))
        return case
