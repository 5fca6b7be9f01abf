"""The block's `defects`, and the ids that a review lists under `found`."""

import re

from . import ids, remarks, severities, values
from .errors import MAX_ROWS, MAX_VALUES, UnreadableError
from .notes import Keys, Notes, quote, says_nothing
from .record import Review
from .tree import Tree, flatten
from .vocabulary import BOTS, Match, WarningKind

_KEYS = Keys(
    "id",
    "links",
    "match",
    severity="priority sev level",
    outcome="verdict resolution disposition triage status result",
    title="summary description",
    refuted="false_positive is_false_positive fp",
    real="is_real valid is_valid",
)
_NO_IDS = re.compile(r"zero|clean|empty|ok|lgtm|approved|nothing(?:_found)?|(?:no|0)_(?:findings|issues|must_?fix\w*)")
_UNLIKELY_ID = re.compile(r"(?i)\d+ (?:findings|issues|bugs|must.?fixes)|timed? ?out|failed|error")
_ELLIPSES = ("...", "…")


def read_defects(notes: Notes, tree: Tree | None) -> None:
    if isinstance(tree, list):
        for path, entry in notes.rows("defects", tree):
            if not _read_listed_defect(notes, path, entry):
                notes.reject(path, entry, "a defect with an id")
        return
    for written, entry in notes.entries("defects", tree).items():
        name, _ = ids.with_remark(written)
        covered = [name] if ids.could_be_one_id(name) else _expanded(name)
        _check_total(len(notes.facts) + len(covered))
        for defect in covered:
            _read_defect(notes, f"defects.{written}", defect, entry)


def _read_listed_defect(notes: Notes, path: str, entry: Tree) -> str | None:
    """Read an entry such as `{id: A, severity: nit}`, and return its id."""
    if not isinstance(entry, dict):
        return None
    known, _ = _KEYS.sort(entry)
    if "id" not in known:
        return None
    name, _ = ids.with_remark(flatten(known["id"]))
    _read_defect(notes, path, name, entry)
    return name


def _read_defect(notes: Notes, path: str, name: str, entry: Tree) -> None:
    if isinstance(entry, str) and _take_remark(notes, name, entry):
        return
    parts = notes.known(path, entry, _KEYS)
    for key in ("severity", "outcome", "title"):
        notes.take(f"defects.{key}.{name}", parts.get(key))
    notes.state(f"defects.links.{name}", _links(notes, f"{path}.links", parts.get("links")))
    notes.state(f"defects.match.{name}", _match(notes, f"{path}.match", parts.get("match")))
    is_refuted = notes.read(f"{path}.refuted", parts.get("refuted"), values.flag)
    if is_refuted or notes.read(f"{path}.real", parts.get("real"), values.flag) is False:
        notes.state(f"defects.outcome.{name}", "refuted")
    elif severities.is_refuted(notes.facts.get(f"defects.severity.{name}", "")):
        notes.facts.setdefault(f"defects.outcome.{name}", "refuted")


def _links(notes: Notes, path: str, tree: Tree | None) -> list[str] | None:
    """Return the links to the web in a list, or the one that stands alone. Anything else gets a warning."""
    if tree is None or says_nothing(tree):
        return None
    links = []
    for _, entry in notes.rows(path, tree if isinstance(tree, list) else [tree]):
        if link := notes.read(path, entry, values.web_link):
            links.append(link)
    return list(dict.fromkeys(links)) or None


def _match(notes: Notes, path: str, tree: Tree | None) -> Match | None:
    """Return how sure it is that several lanes had this defect. Any doubt leaves it a proposal."""
    if tree is None or not flatten(tree):
        return None
    written = values.plain(flatten(tree))
    if written in ("null", "~"):
        return None
    if written == Match.CONFIRMED:
        return Match.CONFIRMED
    if written != Match.PROPOSED:
        notes.warn(WarningKind.DOUBT, f"{path}: {quote(tree)} was read as proposed. Expected proposed or confirmed.")
    return Match.PROPOSED


def warn_of_proposals_outside_bots(notes: Notes, reviews: list[Review]) -> None:
    for review in reviews:
        if review.loop == BOTS or not isinstance(review.found, list):
            continue
        for name in review.found:
            if notes.facts.get(f"defects.match.{name}") is Match.PROPOSED:
                notes.warn(
                    WarningKind.DOUBT,
                    f"defects.{name}: a match can be proposed only in the loop bots. In {review.loop}, one id is one "
                    "defect, so give two ids to findings that may differ.",
                )


def _take_remark(notes: Notes, name: str, remark: str) -> bool:
    """Take a remark such as `nit` or `refuted` as the defect's severity or outcome, and say whether it is one."""
    key = values.key(remark)[:60]
    if severities.is_lesser(key):
        notes.facts.setdefault(f"defects.severity.{name}", key)
    elif severities.is_refuted(key):
        notes.facts.setdefault(f"defects.outcome.{name}", key)
    else:
        return False
    return True


class IdLists:
    """Reads the lists of ids in one document's reviews. `written` is all their ids, which shows their style."""

    def __init__(self, notes: Notes, written: list[Tree]) -> None:
        self._notes = notes
        self._total = 0
        self._hyphenated = ids.are_hyphenated(ids.with_remark(name)[0] for name in written if isinstance(name, str))

    def read(self, path: str, entries: list[Tree]) -> list[str] | None:
        """The ids in one list, each once. It is None if the list has only words such as `none`."""
        found: list[str] = []
        for row_path, entry in self._notes.rows(path, _one_to_an_entry(entries)):
            found += self._read_entry(path, row_path, entry)
            if len(found) > MAX_ROWS:
                raise UnreadableError(f"{path} has over {MAX_ROWS} ids; the limit is {MAX_ROWS}")
        self._total += len(found)
        _check_total(self._total)
        return list(dict.fromkeys(found)) or None

    def _read_entry(self, path: str, row_path: str, entry: Tree) -> list[str]:
        if name := _read_listed_defect(self._notes, row_path, entry):
            return [name]
        text = flatten(entry)
        name, remark = ids.with_remark(text)
        if _says_none(name):
            self._notes.warn(WarningKind.NOT_READ, f"{path}: {quote(text)} is no id. Expected ids, or [] for none.")
            return []
        if _UNLIKELY_ID.fullmatch(text) or set(name) == {"0"}:
            self._notes.warn(
                WarningKind.DOUBT, f"{path}: {quote(text)} was read as one finding's id. For none, write []."
            )
        found = self._in_range(path, name)
        for defect in found:
            _take_remark(self._notes, defect, remarks.words(remark))
        return found

    def _in_range(self, path: str, name: str) -> list[str]:
        ambiguous = ids.could_be_one_id(name)
        found = [name] if ambiguous and self._hyphenated else _expanded(name)
        if ambiguous and len(found) > 1:
            self._notes.warn(WarningKind.DOUBT, f"{path}: {quote(name)} was read as a range of {len(found)} ids.")
        return found


def _one_to_an_entry(entries: list[Tree]) -> list[Tree]:
    """The entries, with `F1 F2` as two, and `F1, ..., F9` as one range."""
    found: list[Tree] = []
    is_in_range = False
    for entry in entries:
        if entry in _ELLIPSES and found:
            is_in_range = True
        elif is_in_range:
            found[-1] = f"{flatten(found[-1])}..{flatten(entry)}"
            is_in_range = False
        elif isinstance(entry, str):
            found += ids.separated(entry)
        else:
            found.append(entry)
    return found


def _expanded(name: str) -> list[str]:
    try:
        return ids.expanded(name)
    except ValueError as error:
        raise UnreadableError(str(error)) from None


def _says_none(name: str) -> bool:
    """Whether an entry in a list of ids is a word such as `none` or `unknown`. `null-deref` is an id."""
    if not name or _NO_IDS.fullmatch(values.key(name)):
        return True
    return says_nothing(name) and not re.match(r"(?!NOT-)\w+-\w", name)


def _check_total(total: int) -> None:
    if total > MAX_VALUES:
        raise UnreadableError(f"with its ranges of ids, the block is over the limit of {MAX_VALUES:,} keys and values")
