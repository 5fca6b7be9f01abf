"""The `| Dial | Value |` form, rewritten as the block that it stands for."""

import re
from collections.abc import Iterable
from contextlib import suppress

from . import remarks, values
from .errors import MAX_ROWS, UnreadableError
from .notes import Notes, quote
from .schema import KEYS
from .tree import Tree
from .vocabulary import PLAN, POST_PR, STARTER_LOOPS, USUAL_LANES, Loop

_LOOPS = {PLAN: r"^plan|_plan$", POST_PR: r"post_?(?:pr|impl)|^code_review"}
_FINDINGS = r"must_?fix|finding"
_ROWS = {
    "effective_zone": r"^effective_zone",
    "zone": r"^(?:item_)?zone",
    "lanes": r"^(?:review(?:er)?_)?lanes?$",
    "qa_findings": rf"^qa.*(?:{_FINDINGS})",
    "frontend_findings": rf"^front_?end.*(?:{_FINDINGS})",
    "wall_clock": r"^wall_?clock|^duration",
    "pr_size": r"^(?:pr|diff)_size",
    "tokens": r"^(?:total_)?tokens(?:_total)?$",
    "deviations": r"^deviation",
}
_SERIES = r"\d{1,4}(?:(?: ?(?:/|→|->) ?|, )\d{1,4})*"
_IN_WORDS = r"none|clean|no findings|(?:(?:\d{1,4}|no) [a-z][a-z -]{2,20}(?:, |$)){1,6}"
_LANE = "|".join(USUAL_LANES)


def as_block(notes: Notes, rows: Iterable[tuple[str, str]]) -> dict[str, Tree]:
    block: dict[str, Tree] = {}
    passes: dict[str, Tree] = {}
    verifiers: dict[str, Tree] = {}
    lanes: dict[str, Tree] = {}
    findings: dict[tuple[Loop, str], tuple[str, str]] = {}
    seen: dict[str, str] = {}
    for written, value in rows:
        name = values.key(written)
        if seen.setdefault(name, value) != value:
            raise UnreadableError(f"the dial table has two rows named {quote(written)}; keep one of them")
        if len(seen) > MAX_ROWS:
            raise UnreadableError(f"the dial table has over {MAX_ROWS} rows")
        loop = next((loop for loop, pattern in _LOOPS.items() if re.search(pattern, name)), None)
        key = next((key for key, pattern in _ROWS.items() if re.search(pattern, name)), None)
        lane = next((lane for lane in USUAL_LANES if lane in name), "")
        if loop and re.search(_FINDINGS, name) and (loop, lane) not in findings:
            findings[loop, lane] = written, value
        elif loop and "lane" in name and loop not in lanes:
            lanes[loop] = value
        elif loop and "pass" in name and loop not in passes:
            passes[loop] = _passes(value)
        elif key and key not in block:
            block[key] = value
        elif re.match(r"qa(?:_pass)?$", name):
            verifiers["qa_pass"] = value
        elif re.match(r"front_?end(?:_verif\w+)?$", name):
            verifiers["frontend"] = value
        elif name.startswith("verifier"):
            verifiers = _verifiers(value) | verifiers
        else:
            block[name if name in KEYS and name not in block else f"{written} (row)"] = value
    if lanes:
        block["lanes"] = {loop: lanes.get(loop, block.get("lanes", "")) for loop in STARTER_LOOPS}
    reviews = [
        review for (loop, _), row in findings.items() for review in _reviews(notes, loop, *row, passes.get(loop))
    ]
    derived: dict[str, Tree] = {"passes": passes, "verifiers": verifiers, "reviews": reviews}
    return block | {key: tree for key, tree in derived.items() if tree}


def _split(value: str, comma: str = r", (?=[a-z])") -> list[str]:
    """The phases, lanes or verifiers of a cell, each with its remarks."""
    parts = re.split(rf"(?:[·;•]|<br ?/?>|{comma})(?![^()]*\))", values.plain(value)[:1000])
    return [part.strip() for part in parts if part.strip()]


def _bare(part: str) -> str:
    return re.sub(r" ?\([^()]*\)", "", part).strip()


def _parts(value: str) -> list[str]:
    return list(filter(None, map(_bare, _split(value))))


def _passes(value: str) -> Tree:
    phases = [re.fullmatch(r"[^:]+: ?(\d+)(?: ?/ ?(\d+))?(?: pass(?:es)?)?", part) for part in _parts(value)]
    found = [phase for phase in phases if phase]
    if not found or len(found) < len(phases):
        return value
    caps = {phase[2] for phase in found if phase[2]}
    return {
        "used": max((phase[1] for phase in found), key=int),
        "cap": caps.pop() if len(caps) == 1 else "",
        "phases": [phase[1] for phase in found],
    }


def _verifiers(value: str) -> dict[str, Tree]:
    found: dict[str, Tree] = {}
    for part in _split(value, comma=r", (?=front|back|qa)"):
        if match := re.match(r"(?:(front-?end)|qa)(?:[ _-](?:verifier|pass))?(?: \([^()]*\))?:? (?:was )?(.+)", part):
            found["frontend" if match[1] else "qa_pass"] = match[2]
    return found


def _reviews(notes: Notes, loop: Loop, written: str, value: str, passes: Tree | None) -> list[Tree]:
    """One review for each count in a cell such as `phase 1: 1 → 0 · final: 3 → 2 → 1`."""
    if values.is_unknown(value):
        return []
    row_lane = re.search(_LANE, written.lower())
    phases: dict[str, list[tuple[str, str, str]]] = {}
    phase, number = "", 1
    for remarked in _split(value):
        if not (part := _bare(_as_number(remarked))):
            continue
        match = re.fullmatch(rf"(?:(?!{_LANE})([^:]+): ?)?(?:({_LANE}):? )?({_SERIES})(?: must[ -]fix(?:es)?)?", part)
        if not match or re.match(r"later|total", match[1] or ""):
            notes.reject(written, value, "counts for each pass, such as 6/3/1")
            notes.extra[written] = value
            return []
        if numbered := re.fullmatch(r"pass ?(\d{1,2})", match[1] or ""):
            number = int(numbered[1])
        elif match[1]:
            phase, number = match[1], 1
        lane = match[2] or (row_lane[0] if row_lane else "")
        counts = enumerate(_with_remark(re.findall(r"\d+", match[3]), remarked), number)
        phases.setdefault(phase, []).extend((lane, str(position), count) for position, count in counts)
    lone = re.fullmatch(r"[1-9]\d*", " ".join(_parts(_as_number(value))))
    if lone and not (isinstance(passes, str) and re.match(r"1\b", values.plain(passes))):
        notes.reject(written, value, "a count for each pass, such as 6/3/1, not their total")
        notes.extra[written] = value
        return []
    return [
        {"loop": loop, "phase": str(index) if len(phases) > 1 else "", "lane": lane, "pass": position, "found": count}
        for index, entries in enumerate(phases.values(), 1)
        for lane, position, count in entries
    ]


def _as_number(part: str) -> str:
    """`none` and `0 Must Fix, 3 Should Fix` as the one count that they are. Any other words are left to be refused."""
    with suppress(ValueError):
        bare = _bare(values.plain(part))
        if re.fullmatch(_IN_WORDS, bare) and (remarks.is_none(bare) or remarks.must_fixes(bare) is not None):
            return str(remarks.count(bare))
    return part


def _with_remark(counts: list[str], part: str) -> list[str]:
    """A remark on a series is mostly about its findings, so it goes with the zeros only where it tells of a gap."""
    remark = "; ".join(re.findall(r"\(([^()]*)\)(?! ?:)", part))
    if not remark:
        return counts
    gap = remarks.says_failed(remark) or remarks.says_not_run(remark)
    return [f"{count} ({remark})" if len(counts) == 1 or (gap and count == "0") else count for count in counts]
