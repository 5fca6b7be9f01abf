"""A study as the lines of its file."""

from collections.abc import Iterator, Sequence
from typing import Any

from .reading import SHAPES
from .study import Study

JSON_LINES = "application/x-ndjson"


def as_lines(study: Study) -> Iterator[bytes]:
    rows: dict[str, Sequence[Any]] = {"study": [study.heading], "case": study.cases, "review": study.reviews}
    for kind, shape in SHAPES.items():
        for row in rows[kind]:
            yield b'{"type":"%s",%s\n' % (kind.encode(), shape.dump_json(row, exclude_defaults=True)[1:])
