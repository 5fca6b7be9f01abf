"""A disk that can be filled: a small tmpfs where we may mount one, and else a limit on the size of files."""

import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path


def _limit_files(process, size):
    """Its children too, which are PostgreSQL's writers."""
    about = Path(f"/proc/{process.pid}")
    # Under root, PostgreSQL runs as its own user, and a limit is its owner's to set.
    owner = {"user": about.stat().st_uid, "group": about.stat().st_gid}
    for pid in [process.pid, *(about / f"task/{process.pid}/children").read_text().split()]:
        # A child may have ended since.
        subprocess.run(["prlimit", f"--pid={pid}", f"--fsize={size}:"], check=pid == process.pid, **owner)


class Disk:
    def __init__(self, folder, is_tmpfs):
        self.folder, self.is_tmpfs = folder, is_tmpfs

    @contextmanager
    def full(self, writer):
        """`writer` is the process that writes the database."""
        if self.is_tmpfs:
            with suppress(OSError), (self.folder / "ballast").open("wb", buffering=0) as ballast:
                while True:
                    ballast.write(bytes(1 << 20))
            yield
            (self.folder / "ballast").unlink()
        else:
            _limit_files(writer, 1 << 16)
            yield
            if writer.poll() is None:
                _limit_files(writer, "unlimited")


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory(prefix="dialboard-disk-") as folder:
        Path(folder).chmod(0o711)
        mount = ["mount", "-t", "tmpfs", "-o", "size=128m,mode=711", "tmpfs", folder]
        is_tmpfs = subprocess.run(mount, capture_output=True).returncode == 0
        try:
            yield Disk(Path(folder), is_tmpfs)
        finally:
            if is_tmpfs:
                subprocess.run(["umount", "--lazy", folder], check=True)
