"""The block's `reviews`: each lane's look at each pass."""

import re
from typing import Any, NamedTuple

from . import ids, names, remarks, review_signs, values
from .defects import IdLists
from .notes import Keys, Notes
from .record import Review
from .remarks import CountOwner, Sign
from .review_signs import ReviewSign
from .row_costs import COST_KEYS, read_cost, sort_row
from .tree import Tree, flatten
from .vocabulary import NoCount, WarningKind
from .zeros import doubt_in_comments, read_count, warn_of_doubt, warn_of_words

_KEYS = Keys(
    "loop",
    "phase",
    "shadow",
    "status",
    "partial",
    pass_="round iteration iter cycle pass_number pass_no pass_num pass_index round_number review_pass review_round",
    found="must_fix must_fixes must_fix_count blockers blocking findings finding findings_count finding_count "
    "finding_ids num_findings n_findings issues issues_found defects bugs problems count ids reported raised",
    role="focus persona lens specialty",
    attempt="try retry attempt_number is_retry",
    **(COST_KEYS | {"lane": "reviewer"}),
)
_MUST_FIX_KEY = re.compile(r"(?i)must|block")
_LAST_PASS = re.compile(r"(?:final|last)(?:_(?:pass|round|review))?")
_NO_ANSWERS: dict[Sign, dict[str, Any]] = {
    Sign.FAILED: {"failed": True},
    Sign.NOT_RUN: {"not_run": True},
    Sign.NOT_UNDERSTOOD: {},
}
_SIGNS = {NoCount.FAILED: Sign.FAILED, NoCount.NOT_RUN: Sign.NOT_RUN, NoCount.UNKNOWN: Sign.NOT_UNDERSTOOD}


class _Row(NamedTuple):
    """One entry of `reviews`: its keys that are read, and the others as written."""

    path: str
    entry: Tree
    known: dict[str, Tree]
    others: dict[str, Tree]


def read_reviews(notes: Notes, tree: Tree | None, caveat: str) -> list[Review]:
    """The reviews in the order listed. `caveat` is a remark on the lanes that may put a zero in doubt."""
    rows = _distinct_rows(notes, tree)
    id_lists = IdLists(notes, _written_ids(rows))
    reviews: list[Review] = []
    for row in rows:
        review = _placed(notes, row, reviews)
        if review is None:
            notes.warn(
                WarningKind.NOT_READ, f"{row.path} needs a loop and a pass number, so it is kept but not counted."
            )
            notes.extra[row.path] = row.entry
        else:
            reviews.append(review.model_copy(update=_answer(notes, row, review, id_lists, caveat)))
    return numbered_from_one(reviews)


def numbered_from_one(reviews: list[Review]) -> list[Review]:
    """The reviews, with each pass one higher where a loop's numbering starts at 0."""
    from_zero = {(review.loop, review.phase) for review in reviews if review.number == 0 and not review.not_run}
    renumbered = []
    for review in reviews:
        if (review.loop, review.phase) in from_zero:
            renumbered.append(review.model_copy(update={"number": review.number + 1}))
        elif review.number:
            renumbered.append(review)
    return renumbered


def _distinct_rows(notes: Notes, tree: Tree | None) -> list[_Row]:
    rows = []
    first_paths: dict[str, str] = {}
    for path, entry in notes.rows("reviews", tree):
        first_path = first_paths.setdefault(flatten(entry), path)
        if first_path != path:
            notes.warn(WarningKind.OTHER, f"reviews lists {first_path} twice, word for word; they count as one.")
            continue
        known, others = sort_row(_KEYS, notes.entries(path, entry))
        notes.keep(path, others)
        rows.append(_Row(path, entry, known, _without_totals(entry, others)))
    return rows


def _without_totals(entry: Tree, others: dict[str, Tree]) -> dict[str, Tree]:
    """The other keys, less a count of all findings where the row also counts its Must Fixes."""
    if not isinstance(entry, dict):
        return others
    counts = [written for written in entry if _KEYS.meaning(written) == "found"]
    if not any(_MUST_FIX_KEY.match(written) for written in counts if written not in others):
        return others
    return {written: value for written, value in others.items() if written not in counts}


def _written_ids(rows: list[_Row]) -> list[Tree]:
    written: list[Tree] = []
    for row in rows:
        found = row.known.get("found")
        if isinstance(found, list):
            written += found
    return written


def _placed(notes: Notes, row: _Row, earlier: list[Review]) -> Review | None:
    """The review without its answer. It is None unless the row gives a loop and a pass."""
    path = row.path
    known = row.known
    loop = notes.read(f"{path}.loop", known.get("loop"), names.loop)
    if loop is None:
        return None
    number = _number(notes, row, [review for review in earlier if review.loop == loop])
    if number is None:
        return None
    return Review(
        loop=loop,
        number=number,
        phase=notes.read(f"{path}.phase", known.get("phase"), values.label),
        role=notes.read(f"{path}.role", known.get("role") or _reviewer_in(row), values.name),
        attempt=_attempt(notes, row),
        shadow=bool(notes.read(f"{path}.shadow", known.get("shadow"), values.flag)),
        **read_cost(notes, path, known),
    )


def _number(notes: Notes, row: _Row, earlier: list[Review]) -> int | None:
    """The row's pass. One that is called `final` follows those that its lane has had."""
    written = row.known.get("pass")
    if not (isinstance(written, str) and _LAST_PASS.fullmatch(values.key(written))):
        return notes.read(f"{row.path}.pass", written, _pass_number)
    lane = values.key(flatten(row.known.get("lane", "")))
    own = [review.number for review in earlier if values.key(review.lane or "") == lane]
    return max(own, default=0) + 1


def _pass_number(text: str) -> int:
    """The number in `2`, `2/3`, `round 2` or `second`."""
    number = names.pass_number(re.split(r" ?[/(]| of ", text)[0])
    return values.whole(text if number is None else str(number), values.MAX_PASSES)


def _reviewer_in(row: _Row) -> Tree | None:
    """`reviewer` is the lane where no `lane` is given. Beside one, it tells that lane's reviewers apart."""
    for written in list(row.others):
        if values.key(written) in ("reviewer", "agent", "name"):
            return row.others.pop(written)
    return None


def _attempt(notes: Notes, row: _Row) -> int | None:
    written = row.known.get("attempt")
    if isinstance(written, str) and values.plain(written) in ("true", "yes", "false", "no"):
        return 2 if values.flag(written) else 1
    return notes.read(f"{row.path}.attempt", written, _pass_number)


def _answer(notes: Notes, row: _Row, review: Review, id_lists: IdLists, caveat: str) -> dict[str, Any]:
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


def _sign(row: _Row, review: Review) -> ReviewSign:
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


def _words_for_costs(row: _Row) -> dict[str, Tree]:
    """The costs that are given in words, such as `usage: limit reached`."""
    stated = {key: flatten(row.known[key]) for key in ("tokens", "usage", "cost", "cost_usd") if key in row.known}
    return {key: text for key, text in stated.items() if re.search(r"[a-zA-Z]{3}", text)}


def _with_findings(
    notes: Notes, row: _Row, found: list[str] | int, sign: ReviewSign, missing_part: NoCount | None
) -> dict[str, Any]:
    """Findings always count. A sign of trouble beside them gets a warning, and an outright failure stays one."""
    failed = missing_part is NoCount.FAILED or sign.is_outright_failure
    if _needs_a_look(row, sign):
        warn_of_words(notes, row.path, sign.remark)
    return {"found": found, "failed": failed, "found_lower_bound": missing_part is not None or _is_partial(notes, row)}


def _needs_a_look(row: _Row, sign: ReviewSign) -> bool:
    """Whether a sign beside findings deserves a warning. `status: unknown` and a note on what was found do not."""
    if sign.sign is Sign.HARMLESS or _is_plain_status(row, sign):
        return False
    _, _, value = sign.remark.rpartition(": ")
    return not (values.is_unknown(value) or remarks.tells_of_findings(value))


def _without_findings(
    notes: Notes, row: _Row, zero: list[str] | int | None, sign: ReviewSign, owner: CountOwner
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


def _no_answer(notes: Notes, row: _Row, sign: ReviewSign, had_a_zero: bool) -> dict[str, Any]:
    """The review failed, or its count is unknown. A free remark on a row with no count changes nothing."""
    failed = sign.sign is Sign.FAILED
    changes_the_reading = had_a_zero or failed or sign.outright
    if changes_the_reading and not _is_plain_status(row, sign):
        warn_of_doubt(notes, row.path, sign.remark)
    return {"failed": failed}


def _sign_in_comments(row: _Row, owner: CountOwner) -> ReviewSign:
    for value in [*row.known.values(), *row.others.values()]:
        if doubt := doubt_in_comments(value, owner):
            reason, remark = doubt
            return ReviewSign(_SIGNS[reason], remark)
    return ReviewSign(Sign.HARMLESS)


def _is_partial(notes: Notes, row: _Row) -> bool:
    return bool(notes.read(f"{row.path}.partial", row.known.get("partial"), values.flag))


def _is_plain_status(row: _Row, sign: ReviewSign) -> bool:
    """Whether the sign is a status that says "failed" and nothing to the contrary, which needs no warning."""
    is_status = sign.remark == row.known.get("status")
    return is_status and sign.sign is Sign.FAILED and not remarks.says_answered(sign.remark.partition(" ")[0])
