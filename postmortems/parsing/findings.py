"""The block's `findings`: Must Fixes by loop, stage and lane."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from . import caveats, names, paths, values
from .caveats import Caveat
from .errors import MAX_LANES, MAX_LOOPS, check_names
from .notes import Notes, quote, says_nothing
from .remarks import CountOwner
from .tree import Tree
from .vocabulary import USUAL_LANES, Loop, NoCount, Stage, WarningKind, is_positive, weight
from .zeros import ReadCount, read_count, state_count


@dataclass
class _WrittenStage:
    """The entries that add up to one stage, by their names as written, such as `pass2` and `final`."""

    loop: Loop
    stage: Stage
    passes: int | None
    """How many passes the block says that the stage had."""
    entries: dict[str, Tree] = field(default_factory=dict)

    def passes_in(self, written: str) -> int | None:
        """How many passes one of the entries stands for."""
        if names.pass_number(written) is not None:
            return 1
        return self.passes if len(self.entries) == 1 else None

    def is_short(self, counted: Collection[str]) -> bool:
        """Whether these entries of one lane leave out some of the stage's passes."""
        if len(counted) < len(self.entries):
            return True
        all_numbered = all(names.pass_number(written) is not None for written in counted)
        return self.stage is Stage.LATER and all_numbered and len(counted) < (self.passes or 0)


def read_findings(notes: Notes, tree: Tree | None, of_the_block: list[Caveat]) -> set[str]:
    """Read the counts, and return the lanes that they name."""
    loops = notes.named("findings", tree, names.loop)
    check_names("loops", len(loops), MAX_LOOPS)
    _warn_of_strays(notes, tree)
    lanes: set[str] = set()
    for loop, stages in loops.items():
        of_the_loop = of_the_block + _caveats_among(tree, stages)
        if isinstance(stages, dict):
            of_the_loop += caveats.in_notes(stages)
        for stage in _stages(notes, loop, _by_stage(stages)):
            lanes |= _read_stage(notes, stage, of_the_loop)
    return lanes


def _caveats_among(entries: Tree | None, own: Tree) -> list[Caveat]:
    """The notes among these entries, and the remark on the key of their `own` one."""
    if not isinstance(entries, dict):
        return []
    found = caveats.in_notes(entries)
    for written, value in entries.items():
        if value is own:
            found += caveats.in_key(written)
    return found


def _by_stage(tree: Tree) -> Tree:
    """A loop's counts by stage and then lane, where they were written as a list of passes or lane first."""
    if isinstance(tree, list) and tree and all(isinstance(counts, dict) for counts in tree):
        return _numbered(tree)
    if not isinstance(tree, dict) or any(map(_is_a_stage, tree)):
        return tree
    by_stage: dict[str, Any] = {}
    for lane, written in tree.items():
        stages = _stages_in(written)
        if not stages:
            return tree
        for stage, count in stages.items():
            by_stage.setdefault(stage, {})[lane] = count
    return by_stage


def _stages_in(tree: Tree) -> dict[str, Tree]:
    """The entries of a list, or of a mapping whose keys are all stages. Anything else has none."""
    if isinstance(tree, list):
        return _numbered(tree)
    return tree if isinstance(tree, dict) and all(map(_is_a_stage, tree)) else {}


def _numbered(passes: list[Tree]) -> dict[str, Tree]:
    return {f"pass{number}": counts for number, counts in enumerate(passes, 1)}


def _warn_of_strays(notes: Notes, tree: Tree | None) -> None:
    """Warn of counts that stand under a lane or a stage, where a loop should be."""
    if not isinstance(tree, dict):
        return
    for written in tree:
        if values.key(written) in USUAL_LANES or names.pass_number(written) is not None:
            notes.warn(WarningKind.NOT_READ, f"findings.{written} names no loop, so it is kept but not counted.")


def _stages(notes: Notes, loop: Loop, tree: Tree) -> list[_WrittenStage]:
    """The loop's entries, sorted into its first pass and all the others. The first may be numbered 0."""
    if _did_not_run(tree):
        return []
    used = notes.facts.get(f"passes.{loop}.used")
    first = _WrittenStage(loop, Stage.PASS1, 1)
    later = _WrittenStage(loop, Stage.LATER, used - 1 if used else None)
    entries = _counted_entries(notes, f"findings.{loop}", tree)
    first_number = 0 if 0 in map(names.pass_number, entries) else 1
    for written, counts in entries.items():
        stage = first if names.pass_number(written) == first_number else later
        stage.entries[written] = counts
    if not entries:
        _keep_in_sight(notes, loop, tree)
    elif not first.entries and not all(map(_is_a_stage, entries)):
        notes.warn(WarningKind.DOUBT, f"findings.{loop} names no first pass, so all its counts are later ones.")
    return [first, later]


def _counted_entries(notes: Notes, path: str, tree: Tree) -> dict[str, Tree]:
    """The entries that stand for passes, with those under `later` lifted out of it. The others are kept."""
    counted: dict[str, Tree] = {}
    for written, counts in notes.entries(path, tree).items():
        if names.is_sum_or_note(written):
            notes.keep(path, {written: counts})
        elif isinstance(counts, dict) and values.key(written).startswith(Stage.LATER):
            counted |= _stages_in(counts) or {written: counts}
        elif isinstance(counts, dict) or _is_a_stage(written):
            counted[written] = counts
        else:
            notes.keep(path, {written: counts})
            notes.warn(WarningKind.NOT_READ, f"{path}.{written} names no pass, so it is kept but not counted.")
    return counted


def _keep_in_sight(notes: Notes, loop: Loop, unread: Tree) -> None:
    """Keep a loop in the run, as unknown, where something was written for it that gives no count."""
    if unread and not says_nothing(unread):
        notes.state(paths.named_loop(loop), True)


def _is_a_stage(written: str) -> bool:
    return names.pass_number(written) is not None or values.key(written).startswith((Stage.LATER, "final"))


def _did_not_run(tree: Tree) -> bool:
    return isinstance(tree, str) and values.key(tree) in (NoCount.NOT_RUN, "skipped")


def _read_stage(notes: Notes, stage: _WrittenStage, of_the_loop: list[Caveat]) -> set[str]:
    stage.entries = {written: counts for written, counts in stage.entries.items() if not _is_empty(stage, counts)}
    by_lane: dict[str, dict[str, ReadCount]] = {}
    for written, counts in stage.entries.items():
        for lane, count in _read_entry(notes, stage, written, counts, of_the_loop).items():
            by_lane.setdefault(lane, {})[written] = count
    for lane, parts in by_lane.items():
        path = str(paths.CountPath(stage.loop, stage.stage, lane))
        state_count(notes, path, _added_up(notes, path, list(parts.values()), stage.is_short(parts)))
    return set(by_lane)


def _is_empty(stage: _WrittenStage, counts: Tree) -> bool:
    return _did_not_run(counts) or (len(stage.entries) > 1 and counts in ({}, "", "none"))


def _read_entry(
    notes: Notes, stage: _WrittenStage, written: str, tree: Tree, of_the_loop: list[Caveat]
) -> dict[str, ReadCount]:
    path = f"findings.{stage.loop}.{stage.stage if len(stage.entries) == 1 else written}"
    counts = notes.entries(path, tree)
    if not counts:
        _keep_in_sight(notes, stage.loop, tree)
    beside = [values.plain(name) for name in counts][:MAX_LANES]
    asides = {name: value for name, value in counts.items() if names.is_sum_or_note(name)}
    notes.keep(path, asides)
    of_the_stage = of_the_loop + caveats.in_key(written) + caveats.in_notes(asides)
    found = {}
    for name, count in counts.items():
        lane = None if name in asides else notes.read(path, name, values.label)
        if lane:
            owner = CountOwner(stage.loop, stage.stage, lane, lanes=beside)
            of_the_lane = of_the_stage + caveats.in_key(name)
            found[lane] = read_count(notes, f"{path}.{lane}", count, owner, of_the_lane, stage.passes_in(written))
    return found


def _added_up(notes: Notes, path: str, parts: list[ReadCount], is_short: bool) -> ReadCount:
    """One lane's count over several passes. With one missing, a sum is a lower bound and a zero is no answer."""
    if len(parts) == 1 and (not is_short or parts[0].value is None):
        return parts[0]
    total = sum(part.value for part in parts if is_positive(part.value))
    gap = _worst_gap(parts, is_short)
    if gap is None:
        return ReadCount(total or max((part.value for part in parts), key=weight))
    counted = f"at least {total}" if total else gap
    notes.warn(WarningKind.DOUBT, f"{path}: some of its passes give no count, so it is {quote(counted)}.")
    return ReadCount(total, gap) if total else ReadCount(gap)


def _worst_gap(parts: list[ReadCount], is_short: bool) -> NoCount | None:
    reasons = [part.missing_part or part.value for part in parts]
    if NoCount.FAILED in reasons:
        return NoCount.FAILED
    if is_short or NoCount.UNKNOWN in reasons or None in reasons:
        return NoCount.UNKNOWN
    return None
