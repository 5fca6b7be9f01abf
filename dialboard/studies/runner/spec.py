"""A study's spec, from its YAML file. A mistake is named with its line."""

from pathlib import Path

from dialboard.studies.scoring.keys import quote
from dialboard.studies.scoring.reading import MAX_OWED
from dialboard.studies.scoring.study import MAX_REPEATS
from postmortems.parsing import UnreadableError
from postmortems.parsing.document import decode

from .git import GitError
from .plan import Spec
from .repository import Repository
from .spec_cases import read_cases
from .spec_commands import beside
from .spec_lanes import read_judge, read_lanes
from .spec_values import Fields, Value, load

MAX_BYTES = 1024 * 1024
_KEYS = ("name", "repo", "repeats", "cases", "lanes", "judge")


def read_spec(path: Path) -> Spec:
    """Return the spec in a file, once its commits, files and programs are known to exist."""
    fields = Fields(load(_read_text(path)), _KEYS)
    folder = path.parent.resolve()
    name = fields.required("name").name()
    repo = beside(folder, fields.required("repo").text())
    repository = _repository(fields.required("repo"), repo)
    repeats = 1
    if stated_repeats := fields.optional("repeats"):
        repeats = stated_repeats.whole_number(1, MAX_REPEATS)
    judge = read_judge(fields.optional("judge"), folder)
    cases = read_cases(fields.required("cases"), folder, repository, judge)
    lanes = read_lanes(fields.required("lanes"), folder, repository)
    reviews = len(cases) * len(lanes) * repeats
    if reviews > MAX_OWED:
        cause = f"these cases, lanes and repeats make {reviews:,} reviews, and a study may have {MAX_OWED:,}"
        raise (stated_repeats or fields.required("cases")).mistake(cause)
    return Spec(folder / path.name, name, repo.resolve(), repeats, cases, lanes, judge)


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as opened:
            data = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise UnreadableError(str(error.strerror)) from None
    if len(data) > MAX_BYTES:
        raise UnreadableError(f"it is over the limit of {MAX_BYTES >> 20} MB")
    return decode(data)


def _repository(value: Value, folder: Path) -> Repository:
    try:
        return Repository.at(folder)
    except GitError as error:
        raise value.mistake(f"repo is {quote(value.text())}, which can't be read: {error.cause}") from None
