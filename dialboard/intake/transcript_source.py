"""The agents' folders on the server, as a source.

The cursor keeps, under `stored`, a hash of each document that the folders give and that has been stored.
"""

from hashlib import sha256
from pathlib import Path

from django.utils import timezone

from postmortems.sources.base import Cursor, LastingError, SourcePage, SourceText
from postmortems.sources.watched_folder import folder_path
from postmortems.transcripts.files import lane_of_folder
from postmortems.transcripts.sessions import Lane

DOCUMENTS_A_PAGE = 200
_EXPECTED = "the full path of Claude Code's or Codex's folder on the server, or both with a comma between them"


def folder_list(text: str) -> str:
    """Return the folders in one spelling. Each must be an agent's, so that no other folder is ever searched."""
    try:
        folders = sorted({folder_path(name) for name in text.split(",")})
    except ValueError:
        raise ValueError(_EXPECTED) from None
    if not all(lane_of_folder(Path(folder)) for folder in folders):
        raise ValueError(f"{_EXPECTED}. Claude Code's holds projects, and Codex's holds sessions")
    return ", ".join(folders)


def read_page(name: str, cursor: Cursor) -> SourcePage:
    """Return the documents that have not been stored yet. One is never replaced, so a deleted file takes none away."""
    # The list of prices takes long to load, and the models import this module through the list of kinds.
    from dialboard.client.transcript_reading import read_sessions
    from postmortems.transcripts.addresses import Defaults
    from postmortems.transcripts.documents import collect

    from .collecting import current_setup
    from .models import Feed

    setup = current_setup()
    repo = Feed.objects.filter(kind="transcripts", name=name).values_list("repo", flat=True).first()
    read = read_sessions(_folders(name), setup, titles=True, remember=True)
    collection = collect(read.sessions, Defaults(repo or ""), setup.surfaces_of)

    texts = {}
    for document in collection.documents:
        ref = sha256(document.body).hexdigest()[:16]
        texts[ref] = SourceText(ref, document.body, document.origin, timezone.now())
    stored = texts.keys() & set(cursor.get("stored", []))
    waiting = [text for ref, text in texts.items() if ref not in stored]
    page = waiting[:DOCUMENTS_A_PAGE]
    stored.update(text.ref for text in page)
    note = _note(read.problems, collection.unplaced)
    return SourcePage(page, {"stored": sorted(stored)}, last=len(page) == len(waiting), note=note)


def _folders(name: str) -> list[tuple[Lane, Path]]:
    folders = []
    for folder in map(Path, name.split(", ")):
        lane = lane_of_folder(folder)
        if lane is None:
            raise LastingError(
                f"{folder} no longer holds an agent's transcripts.", "Bring it back, or remove this source."
            )
        folders.append((lane, folder))
    return folders


def _note(problems: list[str], unplaced: int) -> str:
    sentences = []
    if problems:
        sentences.append(f"Files that could not be read whole: {len(problems):,}. The first is {problems[0]}.")
    if unplaced:
        sentences.append(
            f"Reviews with no repository, and so no run: {unplaced:,}. Name one in this source's settings."
        )
    return " ".join(sentences)
