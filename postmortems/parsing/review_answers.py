"""What one entry of `reviews` says that its review found, or why it gave no answer."""

import re
from typing import Any

from . import ids, models_and_efforts, remarks, review_signs, values
from .caveats import Caveat
from .defects import IdLists
from .notes import Notes
from .record import Review
from .remarks import CountOwner, Sign
from .review_rows import ReviewRow
from .review_signs import ReviewSign
from .tree import Tree, flatten
from .vocabulary import NoCount
from .zeros import doubt_beside, read_count, warn_of_doubt, warn_of_words

_NO_ANSWERS: dict[NoCount, dict[str, Any]] = {
    NoCount.FAILED: {"failed": True},
    NoCount.NOT_RUN: {"not_run": True},
    NoCount.UNKNOWN: {},
}
_COSTS = ("tokens", "usage", "cost", "cost_usd")
_NAMES = ("loop", "pass", "lane", "role", "phase", "model", "effort")


def read_answer(
    notes: Notes, row: ReviewRow, review: Review, id_lists: IdLists, caveats: list[Caveat], is_retry: bool
) -> dict[str, Any]:
    """The fields that say what the review found, or why it gave no answer."""
    owner = CountOwner(review.loop, review.stage, review.lane)
    written = _as_list_if_ids(row.known.get("found"))
    found: list[str] | int | NoCount | None
    missing_part = None
    if written and isinstance(written, list):
        found = id_lists.read(f"{row.path}.found", written)
    else:
        found, missing_part = read_count(notes, f"{row.path}.found", written, owner, caveats)
    sign = _sign(row, owner, is_retry)
    if isinstance(found, NoCount):
        return _NO_ANSWERS[_why_no_count(found, sign)]
    if found:
        return _with_findings(notes, row, found, sign, missing_part)
    if sign.sign is Sign.HARMLESS and _wrote_nothing(review):
        sign = ReviewSign(Sign.NOT_UNDERSTOOD, "0 output tokens")
    zero = [] if found == 0 and written == [] else found
    return _without_findings(notes, row, zero, sign, owner)


def _as_list_if_ids(written: Tree | None) -> Tree | None:
    return [written] if isinstance(written, str) and ids.are_plain_ids(written) else written


def _why_no_count(written: NoCount, sign: ReviewSign) -> NoCount:
    """A status decides whether the review failed. Beside `status: ok`, it is only the count that was lost."""
    if sign.is_outright_failure:
        return NoCount.FAILED
    if written is NoCount.FAILED and sign.outright and sign.sign.is_an_answer:
        return NoCount.UNKNOWN
    return written


def _wrote_nothing(review: Review) -> bool:
    return review.usage is not None and review.usage.output == 0 and bool(review.usage.input)


def _sign(row: ReviewRow, owner: CountOwner, is_retry: bool) -> ReviewSign:
    """The worst of what the status, the other keys and the remarks on the rest say."""
    others = review_signs.of_other_keys(row.others | _words_for_costs(row), is_retry)
    others = review_signs.worst([others, _sign_in_remarks(row, owner, is_retry)])
    status = flatten(row.known.get("status", ""))
    if not status:
        return others
    if values.is_unknown(status) and not remarks.says_not_run(status):
        return others if others.sign is not Sign.HARMLESS else ReviewSign(Sign.NOT_UNDERSTOOD, f"status: {status}")
    stated = review_signs.of_status(remarks.without_retry(status) if is_retry else status)
    if stated.sign is Sign.NOT_RUN and others.sign is not Sign.FAILED:
        return stated
    return review_signs.worst([stated, others])


def _words_for_costs(row: ReviewRow) -> dict[str, Tree]:
    """The costs that are given in words, such as `tokens: limit reached`."""
    stated = {key: flatten(row.known[key]) for key in _COSTS if key in row.known}
    return {key: text for key, text in stated.items() if re.search(r"[a-zA-Z]{3}", text)}


def _sign_in_remarks(row: ReviewRow, owner: CountOwner, is_retry: bool) -> ReviewSign:
    """What is told beside another value, as in `lane: codex (timed out)`. Trouble that led to a fallback is over."""
    said = {key: flatten(row.known[key]).partition("(")[2] for key in _NAMES if key in row.known}
    said["wall_clock"] = flatten(row.known.get("wall_clock", ""))
    signs = [ReviewSign(Sign.HARMLESS)]
    for key, written in said.items():
        remark = remarks.without_retry(written) if is_retry else written
        if not _is_troubling(key, remark) or models_and_efforts.tells_of_a_change(remark):
            continue
        if remarks.concerns(remark, owner):
            signs.append(ReviewSign(remarks.sign(remark), f"{key}: {flatten(row.known[key])}"))
    return review_signs.worst(signs)


def _is_troubling(key: str, remark: str) -> bool:
    if values.is_unknown(remark):
        return False
    return remarks.says_failed(remark) or (key in ("lane", "pass") and remarks.is_unread_sentence(remark))


def _with_findings(
    notes: Notes, row: ReviewRow, found: list[str] | int, sign: ReviewSign, missing_part: NoCount | None
) -> dict[str, Any]:
    """Findings always count. A sign of trouble beside them gets a warning, and an outright failure stays one."""
    failed = missing_part is NoCount.FAILED or sign.is_outright_failure
    if _needs_a_look(row, sign):
        warn_of_words(notes, row.path, sign.remark)
    return {"found": found, "failed": failed, "found_lower_bound": missing_part is not None or _is_partial(notes, row)}


def _needs_a_look(row: ReviewRow, sign: ReviewSign) -> bool:
    """Whether a sign beside findings deserves a warning. `status: unknown` and a note on what was found do not."""
    if sign.sign.is_an_answer or _is_plain_status(row, sign):
        return False
    _, _, value = sign.remark.rpartition(": ")
    return not (values.is_unknown(value) or remarks.tells_of_findings(value))


def _without_findings(
    notes: Notes, row: ReviewRow, zero: list[str] | int | None, sign: ReviewSign, owner: CountOwner
) -> dict[str, Any]:
    """A zero stands only if nothing in the row puts it in doubt. `zero` is None if the row gives no count."""
    if sign.sign is Sign.HARMLESS:
        sign = _sign_in_comments(row, owner)
    if sign.sign is Sign.HARMLESS and _is_partial(notes, row):
        sign = ReviewSign(Sign.NOT_UNDERSTOOD, "partial")
    if sign.sign is Sign.HARMLESS:
        return {"found": zero}
    if sign.sign is Sign.NOT_RUN and (sign.outright or zero is None):
        return _NO_ANSWERS[NoCount.NOT_RUN]
    return _no_answer(notes, row, sign, had_a_zero=zero is not None)


def _no_answer(notes: Notes, row: ReviewRow, sign: ReviewSign, had_a_zero: bool) -> dict[str, Any]:
    """The review failed, or its count is unknown. A free remark on a row with no count changes nothing."""
    failed = sign.sign is Sign.FAILED
    changes_the_reading = had_a_zero or failed or (sign.outright and not sign.sign.is_an_answer)
    if changes_the_reading and not _is_plain_status(row, sign):
        warn_of_doubt(notes, row.path, sign.remark)
    return {"failed": failed}


def _sign_in_comments(row: ReviewRow, owner: CountOwner) -> ReviewSign:
    for value in [*row.known.values(), *row.others.values()]:
        if doubt := doubt_beside(value, owner):
            return ReviewSign(Sign.FAILED if doubt.counts_as is NoCount.FAILED else Sign.NOT_UNDERSTOOD, doubt.remark)
    return ReviewSign(Sign.HARMLESS)


def _is_partial(notes: Notes, row: ReviewRow) -> bool:
    return bool(notes.read(f"{row.path}.partial", row.known.get("partial"), values.flag))


def _is_plain_status(row: ReviewRow, sign: ReviewSign) -> bool:
    """Whether the sign is a status that says "failed" and nothing to the contrary, which needs no warning."""
    is_status = sign.remark == row.known.get("status")
    return is_status and sign.sign is Sign.FAILED and not remarks.says_answered(sign.remark.partition(" ")[0])
