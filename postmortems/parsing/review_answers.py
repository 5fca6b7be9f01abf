"""What one entry of `reviews` says that its review found, or why it gave no answer."""

import re
from typing import Any

from . import ids, remarks, review_signs, values
from .defects import IdLists
from .notes import Notes
from .record import Review
from .remarks import CountOwner, Sign
from .review_rows import ReviewRow
from .review_signs import ReviewSign
from .tree import Tree, flatten
from .vocabulary import NoCount
from .zeros import doubt_in_comments, read_count, warn_of_doubt, warn_of_words

_NO_ANSWERS: dict[Sign, dict[str, Any]] = {
    Sign.FAILED: {"failed": True},
    Sign.NOT_RUN: {"not_run": True},
    Sign.NOT_UNDERSTOOD: {},
}
_SIGNS = {NoCount.FAILED: Sign.FAILED, NoCount.NOT_RUN: Sign.NOT_RUN, NoCount.UNKNOWN: Sign.NOT_UNDERSTOOD}


def read_answer(notes: Notes, row: ReviewRow, review: Review, id_lists: IdLists, caveat: str) -> dict[str, Any]:
    """The fields that say what the review found, or why it gave no answer."""
    owner = CountOwner(review.loop, review.stage, review.lane)
    written = _as_list_if_range(row.known.get("found"))
    found: list[str] | int | NoCount | None
    missing_part = None
    if written and isinstance(written, list):
        found = id_lists.read(f"{row.path}.found", written)
    else:
        found, missing_part = read_count(notes, f"{row.path}.found", written, owner, caveat)
    sign = _sign(row, review)
    if isinstance(found, NoCount):
        return _NO_ANSWERS[Sign.FAILED if sign.is_outright_failure else _SIGNS[found]]
    if found:
        return _with_findings(notes, row, found, sign, missing_part)
    zero = [] if found == 0 and written == [] else found
    return _without_findings(notes, row, zero, sign, owner)


def _as_list_if_range(written: Tree | None) -> Tree | None:
    return [written] if isinstance(written, str) and ids.is_range(written) else written


def _sign(row: ReviewRow, review: Review) -> ReviewSign:
    """The worse of what the status and the other keys say. A status that is `unknown` is not understood."""
    is_retry = (review.attempt or 1) > 1
    others = review_signs.of_other_keys(row.others | _words_for_costs(row), is_retry)
    status = flatten(row.known.get("status", ""))
    if not status:
        return others
    if values.is_unknown(status):
        return others if others.sign is not Sign.HARMLESS else ReviewSign(Sign.NOT_UNDERSTOOD, f"status: {status}")
    stated = review_signs.of_status(remarks.without_retry(status) if is_retry else status)
    if stated.sign is Sign.FAILED or others.sign is Sign.HARMLESS:
        return stated
    return stated if stated.sign is Sign.NOT_RUN and others.sign is not Sign.FAILED else others


def _words_for_costs(row: ReviewRow) -> dict[str, Tree]:
    """The costs that are given in words, such as `usage: limit reached`."""
    stated = {key: flatten(row.known[key]) for key in ("tokens", "usage", "cost", "cost_usd") if key in row.known}
    return {key: text for key, text in stated.items() if re.search(r"[a-zA-Z]{3}", text)}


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
    if sign.sign is Sign.HARMLESS or _is_plain_status(row, sign):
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
        return _NO_ANSWERS[Sign.NOT_RUN]
    return _no_answer(notes, row, sign, had_a_zero=zero is not None)


def _no_answer(notes: Notes, row: ReviewRow, sign: ReviewSign, had_a_zero: bool) -> dict[str, Any]:
    """The review failed, or its count is unknown. A free remark on a row with no count changes nothing."""
    failed = sign.sign is Sign.FAILED
    changes_the_reading = had_a_zero or failed or sign.outright
    if changes_the_reading and not _is_plain_status(row, sign):
        warn_of_doubt(notes, row.path, sign.remark)
    return {"failed": failed}


def _sign_in_comments(row: ReviewRow, owner: CountOwner) -> ReviewSign:
    for value in [*row.known.values(), *row.others.values()]:
        if doubt := doubt_in_comments(value, owner):
            reason, remark = doubt
            return ReviewSign(_SIGNS[reason], remark)
    return ReviewSign(Sign.HARMLESS)


def _is_partial(notes: Notes, row: ReviewRow) -> bool:
    return bool(notes.read(f"{row.path}.partial", row.known.get("partial"), values.flag))


def _is_plain_status(row: ReviewRow, sign: ReviewSign) -> bool:
    """Whether the sign is a status that says "failed" and nothing to the contrary, which needs no warning."""
    is_status = sign.remark == row.known.get("status")
    return is_status and sign.sign is Sign.FAILED and not remarks.says_answered(sign.remark.partition(" ")[0])
