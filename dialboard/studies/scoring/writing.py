"""A study as the lines of its file."""

from collections.abc import Iterator

from postmortems.parsing.document import decode

from .lines import SHAPES
from .study import Study

JSON_LINES = "application/x-ndjson"


def as_file(study: Study) -> bytes:
    return b"".join(_lines(study))


def as_whole_file(results: bytes, study: Study, registered: Study) -> bytes:
    """Return a file of results as it was received, after the lines that `study` took from its registration."""
    lines = []
    if study.heading is registered.heading:
        lines.append(_line("study", study.heading))
    if study.cases is registered.cases:
        for case in study.cases:
            lines.append(_line("case", case))
    if not lines:
        return results
    return b"".join(lines) + decode(results).encode()


def _lines(study: Study) -> Iterator[bytes]:
    yield _line("study", study.heading)
    for case in study.cases:
        yield _line("case", case)
    for review in study.reviews:
        yield _line("review", review)


def _line(kind: str, row: object) -> bytes:
    fields = SHAPES[kind].dump_json(row, exclude_defaults=True).removeprefix(b"{")
    return b'{"type":"%s",%s\n' % (kind.encode(), fields)
