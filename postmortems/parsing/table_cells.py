"""The cells of a dial table that say more than one value: passes by phase, several verifiers, counts by pass."""

import re
from contextlib import suppress
from typing import NamedTuple

from . import count_text, names, remarks, values
from .notes import Notes
from .remarks import Sign
from .tree import Tree
from .vocabulary import FRONTEND, QA_PASS, USUAL_LANES, Loop, Verifier

_LANE = "|".join(USUAL_LANES)
_SERIES = r"\d{1,4}(?:(?: ?(?:/|→|->) ?|, )\d{1,4})*"
_COUNTS = re.compile(
    rf"(?:(?!{_LANE})(?P<label>[^:]+): ?)?(?:(?P<lane>{_LANE}):? )?(?P<series>{_SERIES})(?: must[ -]fix(?:es)?)?"
)
_IN_WORDS = re.compile(r"none|clean|no findings|(?:(?:\d{1,4}|no) [a-z][a-z\d -]{1,20}(?:, | ?[/+] ?|$)){1,6}")
_PHASE_PASSES = re.compile(r"[^:]+: ?(?P<used>\d{1,4})(?: ?/ ?(?P<cap>\d+))?(?: pass(?:es)?)?")
_VERIFIER = re.compile(
    r"(?P<name>front-?end|qa|[^\W\d][\w-]*?)(?:[ _-](?:verifier|pass))?(?: \([^()]*\))?:? (?:was )?(?P<setting>.+)"
)
_REMARK = re.compile(r"\(([^()]*)\)(?! ?:)")
_NEXT_VERIFIER = r", (?=front|back|qa|[^\W\d][\w-]*(?: verifier)?:? (?:ran|skipped|trimmed|disabled)\b)"


class _PassCount(NamedTuple):
    lane: str
    number: int
    found: str


def passes_cell(value: str) -> Tree:
    """`phase 1: 2 · final: 3` as passes by phase. Any other text is left as it is."""
    phases = [_PHASE_PASSES.fullmatch(part) for part in _bare_parts(value)]
    found = [phase for phase in phases if phase]
    if not found or len(found) < len(phases):
        return value
    used = [phase["used"] for phase in found]
    caps = {phase["cap"] for phase in found if phase["cap"]}
    return {"used": max(used, key=int), "cap": caps.pop() if len(caps) == 1 else "", "phases": list(used)}


def verifiers_cell(value: str) -> dict[str, Tree]:
    """Each verifier's setting in `frontend ran; QA skipped`. Another name counts only before a plain setting."""
    found: dict[str, Tree] = {}
    for part in _split(value, comma=_NEXT_VERIFIER):
        match = _VERIFIER.match(part)
        if match and (verifier := _verifier_in(match)):
            found[verifier] = match["setting"]
        elif found and remarks.says_failed(part):
            last = next(reversed(found))
            found[last] = f"{found[last]} ({part})"
    return found


def _verifier_in(match: re.Match[str]) -> Verifier | None:
    with suppress(ValueError):
        verifier = names.verifier(match["name"])
        if verifier not in (FRONTEND, QA_PASS):
            values.setting(match["setting"])
        return verifier
    return None


def findings_cell(notes: Notes, loop: Loop, lane: str, written: str, value: str, passes: Tree | None) -> list[Tree]:
    """One review for each count in a cell such as `phase 1: 1 → 0 · final: 3 → 2 → 1`."""
    if values.is_unknown(value):
        return []
    try:
        _check_not_a_total(value, passes)
        phases = _counts_by_phase(value, lane)
    except ValueError as expected:
        notes.reject(written, value, expected)
        notes.extra[written] = value
        return []
    reviews: list[Tree] = []
    for position, counts in enumerate(phases, 1):
        phase = str(position) if len(phases) > 1 else ""
        for count in counts:
            reviews.append(
                {"loop": loop, "phase": phase, "lane": count.lane, "pass": str(count.number), "found": count.found}
            )
    return reviews


def _check_not_a_total(value: str, passes: Tree | None) -> None:
    is_one_number = re.fullmatch(r"[1-9]\d*", " ".join(_bare_parts(_as_number(value))))
    had_one_pass = isinstance(passes, str) and re.match(r"1\b", values.plain(passes))
    if is_one_number and not had_one_pass:
        raise ValueError("a count for each pass, such as 6/3/1, not their total")


def _counts_by_phase(value: str, row_lane: str) -> list[list[_PassCount]]:
    phases: dict[str, list[_PassCount]] = {}
    phase = ""
    first_pass = 1
    for part in _split(value):
        bare = _bare(_as_number(part))
        if not bare and remarks.sign(part) is Sign.HARMLESS:
            continue
        match = _COUNTS.fullmatch(bare)
        if match is None or _is_no_phase(match["label"] or ""):
            raise ValueError("counts for each pass, such as 6/3/1")
        if numbered := re.fullmatch(r"(?:pass|round) ?(\d{1,2})", match["label"] or ""):
            first_pass = int(numbered[1])
        elif match["label"]:
            phase = match["label"]
            first_pass = 1
        counts = _with_remarks(re.findall(r"\d+", match["series"]), part)
        for number, count in enumerate(counts, first_pass):
            phases.setdefault(phase, []).append(_PassCount(match["lane"] or row_lane, number, count))
    return list(phases.values())


def _is_no_phase(label: str) -> bool:
    return label.startswith(("later", "total")) or remarks.sign(label) in (Sign.FAILED, Sign.NOT_RUN)


def _split(value: str, comma: str = r", (?=[a-z])") -> list[str]:
    """The phases, lanes or verifiers of a cell, each with its remarks."""
    parts = re.split(rf"(?:[·;•]|<br ?/?>|{comma})(?![^()]*\))", values.plain(value)[:1000])
    return [part.strip() for part in parts if part.strip()]


def _bare(part: str) -> str:
    return re.sub(r" ?\([^()]*\)", "", part).strip()


def _bare_parts(value: str) -> list[str]:
    return [_bare(part) for part in _split(value) if _bare(part)]


def _as_number(part: str) -> str:
    """`none` and `0 Must Fix, 3 Should Fix` as the one count that they are. Any other words are left to be refused."""
    bare = _bare(values.plain(part))
    if not _IN_WORDS.fullmatch(bare):
        return part
    with suppress(ValueError):
        if count_text.is_none(bare) or count_text.must_fixes(bare) is not None:
            return str(count_text.count(bare))
    return part


def _with_remarks(counts: list[str], part: str) -> list[str]:
    """The counts of a series, each with the remarks that bear on it."""
    found = _REMARK.findall(part)
    if not found:
        return counts
    whole = "; ".join(found)
    if len(counts) == 1:
        return [f"{counts[0]} ({whole})"]
    remarked = list(counts)
    for position, remark in _remarks_by_position(part, len(counts)):
        remarked[position] = f"{counts[position]} ({remark})"
    if remarks.sign(whole) in (Sign.FAILED, Sign.NOT_RUN):
        return [f"0 ({whole})" if count == "0" else text for count, text in zip(counts, remarked, strict=True)]
    return remarked


def _remarks_by_position(part: str, length: int) -> list[tuple[int, str]]:
    """Each remark, after the position of the count that it follows.

    One at the end may be about the whole series. It is left out if it describes or adds up the findings.
    """
    placed = []
    for match in _REMARK.finditer(part):
        counts_after = len(re.findall(r"(?:/|→|->|,) ?\d", _bare(part[match.end() :])))
        remark = match[1]
        of_the_series = remarks.tells_of_findings(remark) or count_text.has_severities(remark)
        if counts_after < length and (counts_after or not of_the_series):
            placed.append((length - 1 - counts_after, remark))
    return placed
