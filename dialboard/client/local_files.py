"""The files that the client keeps in the data folder. Losing one loses nothing but time, or a way to work offline."""

from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from dialboard.home import data_folder_path


def local_file(kind: str, subject: str) -> Path:
    """Return where the file of this kind for a server, an item or some folders is, or would be."""
    return data_folder_path() / "client" / f"{kind}-{sha256(subject.encode(errors='replace')).hexdigest()[:16]}"


def replace_file(path: Path, content: bytes) -> None:
    """Write a file that only this user can read. Another process sees the old one or the new, never a part."""
    data_folder_path().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(content)
    Path(draft.name).replace(path)
