"""The copy of the repository that one review runs in."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .git import git
from .plan import PreparedCase
from .trees import create_repository, neutral_commit

_SHA1_LENGTH = 40
_REMOVING_THREADS = 8


@contextmanager
def fresh_copy(case: PreparedCase) -> Iterator[Path]:
    """Yield a new repository with two commits, on the branches `base` and `change`, and remove it afterwards.

    It shares no file with any other copy, and holds no object but those of the two commits. It is beside the folder
    that the case was prepared in, so that a lane which looks in its parents doesn't come upon the other cases.
    Its name starts as that folder's does, by which the next run finds what a killed one left.
    """
    prepared = case.store.parent
    with TemporaryDirectory(prefix=prepared.name, dir=prepared.parent, ignore_cleanup_errors=True) as folder:
        copy = Path(folder).resolve() / "project"
        _fill(copy, case)
        yield copy
        _remove_folders(copy)


def _remove_folders(copy: Path) -> None:
    """Remove a copy's top folders side by side, since on some disks the removal of each folder waits for the device.

    `rmtree` follows no link. What it leaves goes with the temporary folder.
    """
    with ThreadPoolExecutor(_REMOVING_THREADS) as pool:
        for path in list(copy.glob("*")):
            pool.submit(shutil.rmtree, path, ignore_errors=True)


def _fill(copy: Path, case: PreparedCase) -> None:
    git_folder = copy / ".git"
    hash_format = "sha1" if len(case.base_tree) == _SHA1_LENGTH else "sha256"
    create_repository(git_folder, hash_format, "change", bare=False)
    trees = f"{case.base_tree}\n{case.changed_tree}\n".encode()
    # The store is borrowed through a variable, for this one command, so the copy keeps no trace of it.
    borrowing = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": str(case.store / "objects")}
    pack = str(git_folder / "objects" / "pack" / "pack")
    git(git_folder, "pack-objects", "--revs", "--quiet", "--window=0", pack, feed=trees, variables=borrowing)

    base = neutral_commit(git_folder, case.base_tree, "Base")
    change = neutral_commit(git_folder, case.changed_tree, "Change", base)
    branches = f"create refs/heads/base {base}\ncreate refs/heads/change {change}\n".encode()
    git(git_folder, "-c", "core.logAllRefUpdates=false", "update-ref", "--stdin", feed=branches)
    git(git_folder, "read-tree", "-u", "--reset", change, variables={"GIT_WORK_TREE": str(copy)})
