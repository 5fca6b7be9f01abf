import os
from datetime import timedelta

import pytest
from django.utils import timezone

from dialboard.intake import feeds
from postmortems.parsing.errors import MAX_BYTES
from postmortems.sources import watched_folder
from tests.sweeps.acts import found, postmortem, states, sweep, work


@pytest.fixture
def folder(rebuildable, tmp_path):
    return feeds.add_feed("folder", str(tmp_path), "acme/shop")[0]


def test_a_folder_is_read_in_pages_and_then_only_for_changes(folder, tmp_path, monkeypatch, time_machine):
    monkeypatch.setattr(watched_folder, "FILES_A_PAGE", 2)
    (tmp_path / "july").mkdir()
    for pr in range(1, 6):
        (tmp_path / "july" / f"{pr}.md").write_text(postmortem(pr))
    time_machine.move_to(timezone.now() + timedelta(minutes=1))
    assert (work(), len(found())) == (3, 5)
    assert sweep(folder).counts == {"read": 0}


def test_an_edited_file_replaces_its_text_and_a_removed_one_stays(folder, tmp_path):
    file = tmp_path / "1.md"
    file.write_text(postmortem(qa_findings=2))
    sweep(folder)
    file.write_text(postmortem())
    os.utime(file, (1_780_000_000, 1_780_000_000))
    sweep(folder)
    file.unlink()
    sweep(folder)
    assert (found(), states()) == ({1: 0}, ["read", "replaced"])


def test_odd_files_stop_nothing(folder, tmp_path):
    (tmp_path / "README.md").write_text("# Our postmortems\n\nThey are here.")
    (tmp_path / ".draft.md").write_text(postmortem(2))
    (tmp_path / "huge.md").write_text(postmortem(3) + " " * MAX_BYTES)
    (tmp_path / os.fsdecode(b"caf\xe9.md")).write_text(postmortem(1), encoding="utf-16")
    (tmp_path / "dangling.md").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.md")
    assert feeds.counted(sweep(folder)) == "3 files read: 1 new, 1 over 1 MB and not stored"


def test_a_folder_that_has_gone_is_an_error(folder, tmp_path):
    tmp_path.rmdir()
    assert sweep(folder).problem.startswith("The folder can't be read")
