"""Whatever arrives gives a run that can be stored and loaded again, or an UnreadableError."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from postmortems.parsing import Run, UnreadableError, merge
from postmortems.parsing.record import Record

from .documents import read, sample

PIECES = [re.findall(r"\w+|\W", sample(number)) for number in range(1, 13)]
SLIPS = st.one_of(
    st.sampled_from(sorted({piece for pieces in PIECES for piece in pieces})),
    st.sampled_from(["", "[]", "{}", "{a: b}", "[[a]]", "a.b", "-1", "1e99", "9" * 5000, "²", "٣", "İ", '"\\ud800"']),
    st.text(max_size=5),
)
QUICK = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@st.composite
def damaged(draw):
    pieces = list(PIECES[draw(st.integers(0, len(PIECES) - 1))])
    for _ in range(draw(st.integers(1, 4))):
        pieces[draw(st.integers(0, len(pieces) - 1))] = draw(SLIPS)
    return "".join(pieces)


def check(*documents):
    try:
        records = [read(document) for document in documents]
    except UnreadableError:
        return
    run = merge(records[0].address, records, "codex").run
    stored = [Record.model_validate_json(record.model_dump_json()) for record in records]
    assert merge(records[0].address, stored, "codex").run == run
    assert Run.model_validate_json(run.model_dump_json()) == run


@QUICK
@given(st.binary() | st.text())
def test_anything(document):
    check(document)


@QUICK
@given(st.lists(damaged(), min_size=1, max_size=2))
def test_damaged_samples(documents):
    check(*documents)
