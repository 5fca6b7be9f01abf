import errno
import os

import pytest

from postmortems.parsing.errors import MAX_BYTES
from postmortems.sources.files import find_files, read_file
from tests.support import POSTED_AT


def test_a_folder_gives_its_documents_in_order_without_hidden_ones(tmp_path):
    for name in ("b.md", "a.YAML", "logo.png", ".draft.md", ".git/x.md", "deep/er/c.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert list(find_files([tmp_path])) == [tmp_path / name for name in ("a.YAML", "b.md", "deep/er/c.json")]


def test_a_named_file_is_taken_whatever_it_is_called(tmp_path):
    (tmp_path / ".notes").touch()
    assert list(find_files([tmp_path / ".notes"])) == [tmp_path / ".notes"]


@pytest.mark.parametrize(("name", "cause"), [("gone.md", errno.ENOENT), ("x" * 300, errno.ENAMETOOLONG)])
def test_a_bad_path_fails_only_when_it_is_read(tmp_path, name, cause):
    [path] = find_files([tmp_path / name])
    with pytest.raises(OSError, match=os.strerror(cause)):
        read_file(path)


def test_a_pipe_and_a_loop_of_links_are_passed_over_but_a_broken_link_is_not(tmp_path):
    os.mkfifo(tmp_path / "pipe.md")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "broken.md").symlink_to(tmp_path / "gone")
    assert list(find_files([tmp_path])) == [tmp_path / "broken.md"]


def test_a_file_is_dated_by_its_modification_and_read_only_just_past_the_limit(tmp_path):
    path = tmp_path / "big.md"
    path.write_bytes(b"x" * (MAX_BYTES * 2))
    os.utime(path, (0, POSTED_AT.timestamp()))
    file = read_file(path)
    assert (file.name, file.modified_at, len(file.body)) == (str(path), POSTED_AT, MAX_BYTES + 1)
