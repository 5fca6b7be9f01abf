"""`dialboard collect`. To store here it needs Django, and the management command of that name calls `run`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Protocol, TypeVar

from postmortems.transcripts.addresses import Defaults
from postmortems.transcripts.documents import CollectedDocument, collect
from postmortems.transcripts.files import usual_folders
from postmortems.transcripts.sessions import Lane

from .collect_options import DESCRIPTION, add_collect_options
from .collect_setup import CollectSetup, setup_of_installation
from .collect_summary import summary
from .installation import DatabaseUnavailableError
from .transcript_reading import Folders, read_sessions

T = TypeVar("T")

DOCUMENTS_A_BATCH = 50


class CollectError(Exception):
    """Its message is for the user."""


class DeliveryStatus(StrEnum):
    NEW = "new"
    SEEN = "seen before"
    DELETED = "of deleted runs"
    REFUSED = "refused"


class Destination(Protocol):
    """Where documents go. Both methods raise CollectError."""

    next_step: str

    def setup(self) -> CollectSetup: ...

    def deliver(self, documents: Sequence[CollectedDocument]) -> list[tuple[DeliveryStatus, str]]:
        """Return what became of each document, with the cause if it was refused."""


def stores_here(arguments: list[str]) -> bool:
    options = _parser().parse_args(arguments)
    return options.url is None and not options.dry_run


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    try:
        run(options, None)
    except CollectError as error:
        sys.exit(str(error))


def run(options: Namespace, here: Destination | None) -> None:
    """Collect, and deliver to `--url` or else `here`. A dry run needs neither. Raises CollectError."""
    folders = _folders(options)
    destination = here
    if options.url is not None:
        # What this loads takes as long as reading 100 MB does.
        from .collect_to_server import ServerDestination

        destination = ServerDestination(options.url, options.dry_run)
    setup = destination.setup() if destination else _setup_of_installation()

    read = read_sessions(folders, setup, not options.no_titles, not options.dry_run, _reading_progress)
    defaults = Defaults(options.repo or "", options.zone, options.branch or "", options.pr)
    collection = collect(read.sessions, defaults, setup.surfaces_of, options.since)
    lines = summary(read, collection)
    if destination is None or options.dry_run:
        for document in collection.documents:
            print(document.body.decode())
        print(*lines, "", "This was a dry run. Nothing was stored or sent.", sep="\n", file=sys.stderr)
        return
    print(*lines, "", sep="\n")
    _deliver(collection.documents, destination)


def _deliver(documents: Sequence[CollectedDocument], destination: Destination) -> None:
    deliveries = Counter[DeliveryStatus]()
    for start in _with_progress(range(0, len(documents), DOCUMENTS_A_BATCH), "Storing"):
        batch = documents[start : start + DOCUMENTS_A_BATCH]
        for document, (delivery, cause) in zip(batch, destination.deliver(batch), strict=True):
            deliveries[delivery] += 1
            if cause:
                print(f"{document.origin}: {cause}", file=sys.stderr)
    counts = [f"{deliveries[delivery]:,} {delivery}" for delivery in DeliveryStatus if deliveries[delivery]]
    print(f"Documents: {', '.join(counts) or 'none'}. {destination.next_step}")
    if deliveries[DeliveryStatus.REFUSED]:
        raise CollectError("Some documents were refused. The others are kept.")


def _folders(options: Namespace) -> Folders:
    named = [(Lane.CLAUDE, path) for path in options.claude] + [(Lane.CODEX, path) for path in options.codex]
    for _, path in named:
        if not path.exists():
            raise CollectError(f"{path}: No such file or directory")
    if named:
        return named
    usual = usual_folders(os.environ)
    existing = [(lane, path) for lane, path in usual if path.is_dir()]
    if not existing:
        looked_in = ", ".join(str(path) for _, path in usual)
        raise CollectError(f"There are no transcripts in {looked_in}. Name a folder with --claude or --codex.")
    return existing


def _setup_of_installation() -> CollectSetup:
    try:
        return setup_of_installation()
    except DatabaseUnavailableError as error:
        raise CollectError(str(error)) from None


def _reading_progress(sessions: Sequence[T]) -> Iterable[T]:
    return _with_progress(sessions, "Reading")


def _with_progress(items: Sequence[T], description: str) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, console=Console(stderr=True), transient=True)


def _parser() -> ArgumentParser:
    parser = ArgumentParser("dialboard collect", description=DESCRIPTION, allow_abbrev=False)
    add_collect_options(parser)
    return parser
