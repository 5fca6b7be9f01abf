"""The dial block's settings and counts."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from . import fields, prose, remarks, values
from .counts import weight
from .errors import MAX_LANES, UnreadableError
from .notes import Notes, quote
from .tree import Tree, comment_on, flatten
from .vocabulary import (
    PLAN,
    POST_PR,
    STARTER_LOOPS,
    STARTER_VERIFIERS,
    Acceptance,
    NoCount,
    Setting,
    Stage,
    Verifier,
    count_key,
)
from .zeros import lanes_caveat, read_count, warn_of_doubt

_SCALARS = ("zone", "effective_zone", "change_type", "finished_at", "date", "plan", "wall_clock", "spend_ratio")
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
_SPEC, _LOOP = r"(dual|single(?:-\w+)?|\w+-only)", r"(plan|post[ _-]?(?:pr|impl))"


def read_dials(notes: Notes, block: dict[str, Tree], reviewed_by: Collection[str]) -> None:
    for key in _SCALARS:
        notes.take(key, block.get(key))
    if (surfaces := block.get("surfaces")) is not None:
        notes.take("surfaces", "none" if surfaces == [] else flatten(surfaces))
    for key in ("deviations", "runtime_fallback", "fallback_cause"):
        if not values.is_nothing(text := flatten(block.get(key, ""))):
            notes.take(key, text)
    _effective_zone(notes, flatten(block.get("zone", "")))
    _passes(notes, block.get("passes"))
    counted_for = _findings(notes, block.get("findings"), lanes_caveat(block))
    if len(named := {*reviewed_by, *counted_for}) > MAX_LANES:
        raise UnreadableError(f"it names {len(named)} lanes; the limit is {MAX_LANES}")
    for key in ("lanes", "requested_lanes", "effective_lanes"):
        _lanes(notes, key, block.get(key), named)
    for verifier in STARTER_VERIFIERS:
        key = count_key(verifier)
        notes.state(key, read_count(notes, key, block.get(key), [verifier]))
    for name, value in notes.known("verifiers", block.get("verifiers"), *STARTER_VERIFIERS).items():
        _verifier(notes, name, value)
    _size(notes, block.get("pr_size"))


def read_judgment(notes: Notes, tree: Tree | None) -> None:
    """The dial and sentence are filed under their verdict, so a merge never pairs them with another."""
    if isinstance(tree, str) and values.is_nothing(tree):
        return
    parts = (
        {"verdict": tree, "text": tree}
        if isinstance(tree, str)
        else notes.known("judgment", tree, "verdict", "dial", "text")
    )
    verdict = notes.read("judgment", parts.get("verdict"), prose.verdict)
    if verdict is None:
        return
    notes.state("judgment.verdict", verdict)
    notes.take(f"judgment.text.{verdict}", parts.get("text"))
    if "dial" not in parts:
        with suppress(ValueError):
            notes.state(f"judgment.dial.{verdict}", prose.dial(flatten(parts.get("text", ""))[:2000]))
    elif not values.is_nothing(flatten(parts["dial"])):
        notes.state(f"judgment.dial.{verdict}", notes.read("judgment.dial", parts["dial"], prose.dial))


def read_acceptance(notes: Notes, tree: Tree | None) -> None:
    notes.take("acceptance", tree)
    if tree and notes.facts.get("acceptance") is Acceptance.MERGED_AFTER_REWORK:
        notes.state("rework_commits", prose.rework_commits(flatten(tree)[:2000]))


def _effective_zone(notes: Notes, zone_text: str) -> None:
    moves = [
        move
        for text in map(values.plain, (zone_text[:1000], notes.facts.get("deviations", "")))
        for move in _ZONE_MOVE.finditer(text)
        if not _NO_MOVE.search(text[max(0, move.start() - 30) : move.start()])
    ]
    if not moves:
        return
    end = int(moves[-1][2] or moves[-1][3])
    start = int(moves[0][1] or notes.facts.get("zone", end))
    if notes.facts.setdefault("effective_zone", end) != end:
        notes.warn(f"effective_zone is {notes.facts['effective_zone']}, but deviations says {start}→{end}.")
    if notes.facts.get("zone", start) not in (start, end):
        notes.warn(f"zone is {notes.facts['zone']}, but deviations says {start}→{end}.")


def _passes(notes: Notes, tree: Tree | None) -> None:
    for loop, value in notes.known("passes", tree, *STARTER_LOOPS).items():
        path = f"passes.{loop}"
        if isinstance(value, str):
            both = re.match(r"(?!n/a)([^/(]{1,20}?) ?(?:/| of ) ?(.+)|(\d+) \(cap:? (\d+)", value.lower())
            value = {"used": both[1] or both[3], "cap": both[2] or both[4]} if both else {"used": value}
        parts = notes.known(path, value, "used", "cap", "phases")
        notes.take(f"{path}.used", parts.get("used"))
        notes.take(f"{path}.cap", parts.get("cap"))
        phases = [
            notes.read(where, row, values.passes) for where, row in notes.rows(f"{path}.phases", parts.get("phases"))
        ]
        if phases and all(phases):
            notes.state(f"{path}.phases", phases)


def _findings(notes: Notes, tree: Tree | None, caveat: str) -> set[str]:
    named = set()
    for loop, stages in notes.known("findings", tree, *STARTER_LOOPS).items():
        for stage, lanes in notes.known(f"findings.{loop}", stages, *Stage).items():
            path = f"findings.{loop}.{stage}"
            if isinstance(lanes, str) and values.key(lanes) in (NoCount.NOT_RUN, "skipped"):
                continue
            counts = notes.entries(path, lanes)
            beside = [values.plain(written) for written in counts][:MAX_LANES]
            for written, count in counts.items():
                lane = notes.read(path, written, values.label)
                if lane == "total":
                    notes.extra[f"{path}.{written}"] = count
                elif lane:
                    named.add(lane)
                    where = f"{path}.{lane}"
                    notes.state(where, read_count(notes, where, count, (loop, stage, lane), beside, caveat))
    return named


def _lanes(notes: Notes, key: str, tree: Tree | None, named: Collection[str]) -> None:
    tree = _by_loop(tree) if isinstance(tree, str) else tree
    by_loop = (
        notes.known(key, tree, *STARTER_LOOPS) if isinstance(tree, dict) else dict.fromkeys(STARTER_LOOPS, tree or "")
    )
    for loop, value in by_loop.items():
        listed = [values.plain(flatten(lane)) for lane in value] if isinstance(value, list) else []
        notes.state(f"{key}.{loop}", notes.read(key, flatten(value), partial(fields.lanes, named=[*named, *listed])))


def _by_loop(text: str) -> Tree:
    """`dual (plan), single (post-PR)` and `plan: dual; post-PR: single` as the mapping that they mean."""
    plain = values.plain(text[:300])
    before = re.findall(rf"{_LOOP}[:= ]+{_SPEC}", plain)
    after = [(loop, spec) for spec, loop in re.findall(rf"{_SPEC} \(?(?:for |in |on )?{_LOOP}", plain)]
    for pairs in (before, after):
        found: dict[str, Tree] = {PLAN if loop == "plan" else POST_PR: spec for loop, spec in pairs}
        if len(found) == len(pairs) == len(STARTER_LOOPS):
            return found
    return text


def _verifier(notes: Notes, verifier: Verifier, tree: Tree) -> None:
    """Its setting, and what the words beside that say of its count: `ran, 2 findings` or `ran (crashed)`."""
    path, key, text = f"verifiers.{verifier}", count_key(verifier), flatten(tree)
    notes.take(path, tree)
    stated, mentioned = notes.facts.get(key), remarks.findings_in(text)
    if mentioned is not None:
        if isinstance(stated, int) and stated != mentioned:
            notes.warn(f"{key} is {stated}, but {path} is {quote(text)}. The larger was used.")
        notes.state(key, stated := max(stated, mentioned, key=weight))
    if weight(stated) >= weight(NoCount.FAILED) or not Setting(notes.facts.get(path, Setting.RAN)).ran:
        return
    comment = comment_on(tree) if remarks.concerns(comment_on(tree), [verifier]) else ""
    if failure := next(filter(remarks.says_failed, (text, comment)), None):
        notes.state(key, NoCount.FAILED)
        warn_of_doubt(notes, path, failure)


def _size(notes: Notes, tree: Tree | None) -> None:
    if isinstance(tree, str):
        number = r"(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+k|k)?)"
        patterns = {
            "files_changed": rf"{number} files?",
            "additions": rf"\+ ?{number}|{number} (?:addition|insertion)",
            "deletions": rf"(?:[-−–]|(?<=[/,] )[-−–] ){number}|{number} deletion",
        }
        found = {key: re.search(pattern, tree[:200].lower()) for key, pattern in patterns.items()}
        tree = {key: match[match.lastindex or 0] for key, match in found.items() if match} or tree
    for key, value in notes.known("pr_size", tree, "files_changed", "additions", "deletions").items():
        notes.take(f"pr_size.{key}", value)
