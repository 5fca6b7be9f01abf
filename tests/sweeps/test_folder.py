import os
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.utils import timezone

from dialboard.intake import feed_status, feeds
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


@pytest.fixture
def windows_times(monkeypatch):
    """There, `st_ctime` is when the file was created, and no edit or move changes it."""
    real_stat = Path.stat

    def stat(path, **options):
        status = real_stat(path, **options)
        kept = {name: getattr(status, name) for name in ("st_mode", "st_size", "st_mtime", "st_mtime_ns")}
        return SimpleNamespace(**kept, st_ctime=1_700_000_000, st_ctime_ns=1_700_000_000 * 10**9)

    monkeypatch.setattr(Path, "stat", stat)


def test_on_windows_an_edit_and_an_old_file_that_is_moved_in_are_noticed(
    folder, tmp_path, tmp_path_factory, windows_times
):
    def write(file, text, modified):
        file.write_text(text)
        os.utime(file, (modified, modified))

    write(tmp_path / "1.md", postmortem(qa_findings=2), 1_750_000_000)
    sweep(folder)
    assert sweep(folder).counts == {"read": 0}
    write(tmp_path / "1.md", postmortem(), 1_750_000_060)
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "2.md"
    write(elsewhere, postmortem(2), 1_740_000_000)
    elsewhere.rename(tmp_path / "2.md")
    sweep(folder)
    assert found() == {1: 0, 2: 0}


def test_the_place_that_an_earlier_version_stored_still_works(folder, tmp_path):
    (tmp_path / "1.md").write_text(postmortem())
    feeds.change_feed(folder, cursor={"since": 1_750_000_000.0})
    sweep(folder)
    assert found() == {1: 0}


def test_a_record_that_is_not_utf_8_waits_in_the_inbox(folder, tmp_path):
    (tmp_path / "1.md").write_text(postmortem() + "\n\nCafé", encoding="latin-1")
    sweep(folder)
    assert states() == ["unreadable"]


def test_a_block_with_one_dial_is_a_record_if_it_says_which_run(folder, tmp_path):
    (tmp_path / "1.yaml").write_text("pr: 1\nqa_findings: 2\n")
    (tmp_path / "2.json").write_text('{"pr": 2, "qaFindings": 1}')
    (tmp_path / "talk.txt").write_text("PR: #3\nFindings: none\n")
    sweep(folder)
    assert found() == {1: 2, 2: 1}


def test_odd_files_stop_nothing(folder, tmp_path):
    (tmp_path / "README.md").write_text("# Our postmortems\n\nThey are here.")
    (tmp_path / ".draft.md").write_text(postmortem(2))
    (tmp_path / "huge.md").write_text(postmortem(3) + " " * MAX_BYTES)
    (tmp_path / os.fsdecode(b"caf\xe9.md")).write_text(postmortem(1), encoding="utf-16")
    (tmp_path / "dangling.md").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.md")
    assert feed_status.counted(sweep(folder)) == "3 files read: 1 new, 1 over 1 MB and not stored"


def test_a_folder_that_has_gone_is_an_error(folder, tmp_path):
    tmp_path.rmdir()
    assert sweep(folder).problem.startswith("The folder can't be read")
