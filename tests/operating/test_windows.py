"""What Windows does differently, acted out here."""

import errno
import fcntl
import os
import stat

from dialboard.backups import back_up


def test_a_backup_is_synced_where_only_a_file_that_is_open_for_writing_can_be(transactional_db, tmp_path, monkeypatch):
    synced = []

    def fsync(descriptor):
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        synced.append(os.fstat(descriptor)[stat.ST_INO])

    monkeypatch.setattr(os, "fsync", fsync)
    backup = back_up(tmp_path)
    assert synced == [backup.stat().st_ino]
