"""The dial block's settings: zone, surfaces, passes, lanes and size."""

import re
from collections.abc import Collection
from functools import partial

from . import caveats, lanes, names, paths, surfaces, values
from .errors import MAX_LANES, MAX_LOOPS, check_names
from .findings import read_findings
from .notes import Keys, Notes
from .record import Review
from .tree import Tree, flatten
from .verifiers import read_verifiers
from .vocabulary import LANE_KEYS, STARTER_LOOPS, Loop, WarningKind

_SCALARS = ("zone", "effective_zone", "change_type", "finished_at", "date", "plan", "spend_ratio")
_SENTENCES = ("deviations", "runtime_fallback", "fallback_cause")

_ZONE = r"(?:zone[ -]?)?([0-3])\b(?![./]\d| (?:pass|lane|review))"
_ARROW = r" ?(?:→|⟶|-{1,3}>|=>|to) ?"
_ZONE_MOVE = re.compile(
    rf"(?:^|(?:escalat\w+|zoned?|^raised|^lowered)[ :(-]{{0,5}}(?:from )?){_ZONE}(?:{_ARROW}{_ZONE})+"
    rf"|(?:escalated|zone (?:was )?(?:raised|lowered)|(?:raised|lowered)(?= to zone)) to {_ZONE}"
)
# A move that was only considered, or that is of some other dial.
_NO_MOVE = re.compile(
    r"\b(?:not?|never|without|consider\w*|caps?|pass(?:es)?|lanes?|effort) (?:(?:an?|any|was|were|be|de-) ?)?$"
)

_PASSES_KEYS = Keys("used", "cap", "phases")
_USED_OF_CAP = [re.compile(r"(?!n/a)([^/(]{1,20}?) ?(?:/| of ) ?(.+)"), re.compile(r"(\d+) \(cap:? (\d+)")]

_SIZE_KEYS = Keys("additions", "deletions", files_changed="files")
_LINES = r"(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+k|k)?)"
_SIZE_PARTS = {
    "files_changed": re.compile(rf"{_LINES} files?"),
    "additions": re.compile(rf"\+ ?{_LINES}|{_LINES} (?:addition|insertion)"),
    "deletions": re.compile(rf"(?:[-−–]|(?<=[/,] )[-−–] ){_LINES}|{_LINES} deletion"),
}


def read_dials(notes: Notes, block: dict[str, Tree], other_keys: dict[str, Tree], reviews: list[Review]) -> None:
    """Read the block's settings and counts. Of its `other_keys`, those that count for no verifier are kept."""
    for key in _SCALARS:
        notes.take(key, block.get(key))
    for key in _SENTENCES:
        text = flatten(block.get(key, ""))
        if not values.is_nothing(text):
            notes.take(key, text)
    _read_surfaces(notes, block.get("surfaces"))
    _read_zone_move(notes, flatten(block.get("zone", "")))
    for loop, passes in notes.named("passes", block.get("passes"), names.loop).items():
        _read_passes(notes, loop, passes)
    named_lanes = read_findings(notes, block.get("findings"), caveats.in_settings(block))
    named_lanes.update(review.lane for review in reviews if review.lane)
    check_names("lanes", len(named_lanes), MAX_LANES)
    for key in LANE_KEYS:
        _read_lanes(notes, key, block.get(key), named_lanes)
    loops = _loops_named(notes, reviews)
    check_names("loops", len(loops), MAX_LOOPS)
    read_verifiers(notes, block.get("verifiers"), other_keys, loops | named_lanes)
    notes.keep("", other_keys)
    _read_size(notes, block.get("pr_size"))


def _loops_named(notes: Notes, reviews: list[Review]) -> set[Loop]:
    loops = {*STARTER_LOOPS, *filter(None, map(paths.loop_of, notes.facts))}
    loops.update(review.loop for review in reviews)
    return loops


def _read_surfaces(notes: Notes, tree: Tree | None) -> None:
    if tree is None:
        return
    if isinstance(tree, dict):
        tree = [name for name, touched in tree.items() if not values.is_nothing(flatten(touched))]
    notes.take("surfaces", "none" if tree == [] else flatten(tree))
    unknown = [name for name in notes.facts.get("surfaces", ()) if not surfaces.is_built_in(name)]
    if unknown:
        notes.warn(
            WarningKind.OTHER,
            f"These surfaces are not known, and set no floor unless the table adds them: {', '.join(unknown[:20])}.",
        )


def _read_zone_move(notes: Notes, zone_text: str) -> None:
    """Take the effective zone from a move such as `escalated 2→1`, and warn if the stated zones differ from it."""
    moves = _zone_moves(zone_text[:1000]) + _zone_moves(notes.facts.get("deviations", ""))
    if not moves:
        return
    end = int(moves[-1][2] or moves[-1][3])
    start = int(moves[0][1] or notes.facts.get("zone", end))
    effective = notes.facts.setdefault("effective_zone", end)
    if effective != end:
        notes.warn(WarningKind.CONTRADICTION, f"effective_zone is {effective}, but deviations says {start}→{end}.")
    zone = notes.facts.get("zone", start)
    if zone not in (start, end):
        notes.warn(WarningKind.CONTRADICTION, f"zone is {zone}, but deviations says {start}→{end}.")


def _zone_moves(text: str) -> list[re.Match[str]]:
    text = values.plain(text)
    moves = []
    for move in _ZONE_MOVE.finditer(text):
        if not _NO_MOVE.search(text[max(0, move.start() - 30) : move.start()]):
            moves.append(move)
    return moves


def _read_passes(notes: Notes, loop: Loop, tree: Tree) -> None:
    path = f"passes.{loop}"
    parts = _used_and_cap(tree) if isinstance(tree, str) else notes.known(path, tree, _PASSES_KEYS)
    notes.take(f"{path}.used", parts.get("used"))
    notes.take(f"{path}.cap", parts.get("cap"))
    rows = notes.rows(f"{path}.phases", parts.get("phases"))
    phases = [notes.read(row_path, row, values.passes) for row_path, row in rows]
    if phases and all(phases):
        notes.state(f"{path}.phases", phases)


def _used_and_cap(text: str) -> dict[str, Tree]:
    for pattern in _USED_OF_CAP:
        if match := pattern.match(text.lower()):
            return {"used": match[1], "cap": match[2]}
    return {"used": text}


def _read_lanes(notes: Notes, key: str, tree: Tree | None, named: Collection[str]) -> None:
    """Read one of the settings of lanes. One for the whole run is stated for each starter loop."""
    if tree is None:
        return
    by_loop: dict[Loop, Tree] = dict.fromkeys(STARTER_LOOPS, tree)
    if isinstance(tree, dict):
        by_loop = notes.named(key, tree, names.loop)
    elif isinstance(tree, str):
        by_loop |= lanes.for_each_loop(tree)
    for loop, setting in by_loop.items():
        known = list(named)
        if isinstance(setting, list):
            check_names("lanes", len(setting), MAX_LANES)
            known += [values.plain(flatten(lane)) for lane in setting]
        notes.state(f"{key}.{loop}", notes.read(key, flatten(setting), partial(lanes.setting, named=known)))


def _read_size(notes: Notes, tree: Tree | None) -> None:
    if isinstance(tree, str):
        tree = _size_parts(tree) or tree
    for key, value in notes.known("pr_size", tree, _SIZE_KEYS).items():
        notes.take(f"pr_size.{key}", value)


def _size_parts(text: str) -> dict[str, Tree]:
    """`6 files, +210 / -35` as the mapping that it means."""
    parts: dict[str, Tree] = {}
    for key, pattern in _SIZE_PARTS.items():
        if match := pattern.search(text[:200].lower()):
            parts[key] = match[match.lastindex or 0]
    return parts
