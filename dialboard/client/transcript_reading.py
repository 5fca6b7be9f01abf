"""Read the sessions in some folders, skipping the files that have not changed since the last time."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import TypeAlias

from msgspec import DecodeError, Struct, msgpack

import dialboard.rules
import postmortems.transcripts
from postmortems.transcripts.files import SessionFiles, find_sessions
from postmortems.transcripts.sessions import Lane, Session

from .collect_setup import CollectSetup
from .local_files import local_file, replace_file

Folders: TypeAlias = Sequence[tuple[Lane, Path]]
Tracker: TypeAlias = Callable[[Sequence[SessionFiles]], Iterable[SessionFiles]]


class _Cache(Struct):
    """Sessions by the fingerprint of their files. `basis` stands for the code and the settings that read them."""

    basis: str = ""
    sessions: dict[str, Session | None] = {}


@dataclass
class SessionsRead:
    """`unchanged` counts the files that were not opened again. `problems` has a sentence for each that failed."""

    sessions: list[Session] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    files: int = 0
    unchanged: int = 0


def read_sessions(
    folders: Folders, setup: CollectSetup, titles: bool, remember: bool, track: Tracker = iter
) -> SessionsRead:
    """Return the sessions in these folders. With `remember`, keep what was read for the next time."""
    read = SessionsRead()
    found_files: dict[SessionFiles, None] = {}
    for lane, folder in folders:
        found = find_sessions(lane, folder)
        found_files |= dict.fromkeys(found.sessions)
        read.problems += found.problems

    cache_file = local_file("sessions", repr(folders))
    cache = _Cache(_basis(setup, titles))
    earlier = _cached_sessions(cache_file, cache.basis)
    options = setup.reading_options(titles)
    for files in track(list(found_files)):
        fingerprint = files.fingerprint()
        problems: list[str] = []
        if fingerprint in earlier:
            session = earlier[fingerprint]
            read.unchanged += len(files.paths)
        else:
            session, problems = files.read(options)
        read.files += len(files.paths)
        read.problems += problems
        if session:
            read.sessions.append(session)
        if not problems:
            cache.sessions[fingerprint] = session

    if remember and cache.sessions.keys() != earlier.keys():
        with suppress(OSError):  # A folder that can't be written to only makes the next collection slower.
            replace_file(cache_file, msgpack.encode(cache))
    return read


def _cached_sessions(cache_file: Path, basis: str) -> dict[str, Session | None]:
    try:
        cache = msgpack.decode(cache_file.read_bytes(), type=_Cache)
    except (OSError, DecodeError, UnicodeDecodeError):
        return {}
    return cache.sessions if cache.basis == basis else {}


def _basis(setup: CollectSetup, titles: bool) -> str:
    sources = [*Path(postmortems.transcripts.__file__).parent.glob("*.py")]
    sources += Path(dialboard.rules.__file__).parent.glob("floor*.py")
    digest = sha256(msgpack.encode([setup, titles]))
    for source in sorted(sources):
        digest.update(source.read_bytes())
    return digest.hexdigest()
