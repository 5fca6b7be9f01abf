"""Builds the example: a small synthetic repository, and a study of two linters on it."""

import shutil
from pathlib import Path

from .git import git, git_line
from .trees import create_repository, neutral_commit

LINTERS = ("ruff", "bandit")
_FILES = Path(__file__).with_name("example_files")


def build_example(folder: Path) -> Path:
    """Return the example's spec, after writing it into this folder with its patches and its repository."""
    shutil.copytree(_FILES, folder, ignore=shutil.ignore_patterns("history"), dirs_exist_ok=True)
    _build_repository(folder.resolve() / "shop")
    return folder / "study.yaml"


def _build_repository(top: Path) -> None:
    """Commit each patch of the history. Its first line is the message, and its name ends with the commit's tag."""
    git_folder = top / ".git"
    create_repository(git_folder, "sha1", "main", bare=False)
    commit = None
    for file in sorted((_FILES / "history").glob("*.diff")):
        patch = file.read_text(encoding="utf-8")
        git(git_folder, "apply", "--cached", feed=patch.encode())
        commit = neutral_commit(git_folder, git_line(git_folder, "write-tree"), patch.partition("\n")[0], commit)
        git(git_folder, "tag", file.stem.partition("-")[2], commit)
        git(git_folder, "update-ref", "HEAD", commit)
    git(git_folder, "read-tree", "-u", "--reset", "HEAD", variables={"GIT_WORK_TREE": str(top)})
