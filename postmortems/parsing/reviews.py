"""The block's `reviews`: each lane's look at each pass."""

import re

from . import names, values
from .caveats import Caveat
from .defects import IdLists
from .notes import Notes
from .record import Review
from .review_answers import read_answer
from .review_rows import ReviewRow, distinct_rows
from .row_costs import read_cost
from .tree import Tree, flatten
from .vocabulary import WarningKind

_LAST_PASS = re.compile(r"(?:final|last)(?:_(?:pass|round|review))?")


def read_reviews(notes: Notes, tree: Tree | None, caveats: list[Caveat]) -> list[Review]:
    """The reviews in the order listed. `caveats` are remarks on the settings that may put a zero in doubt."""
    rows = distinct_rows(notes, tree)
    id_lists = IdLists(notes, _written_ids(rows))
    reviews: list[Review] = []
    failed: set[str] = set()
    for row in rows:
        review = _placed(notes, row, reviews)
        if review is None:
            notes.warn(
                WarningKind.NOT_READ, f"{row.path} needs a loop and a pass number, so it is kept but not counted."
            )
            notes.extra[row.path] = row.entry
        else:
            is_retry = (review.attempt or 1) > 1 or review.path in failed
            review = review.model_copy(update=read_answer(notes, row, review, id_lists, caveats, is_retry))
            reviews.append(review)
            if review.failed:
                failed.add(review.path)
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


def _written_ids(rows: list[ReviewRow]) -> list[Tree]:
    written: list[Tree] = []
    for row in rows:
        found = row.known.get("found")
        if isinstance(found, list):
            written += found
    return written


def _placed(notes: Notes, row: ReviewRow, earlier: list[Review]) -> Review | None:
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


def _number(notes: Notes, row: ReviewRow, earlier: list[Review]) -> int | None:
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


def _reviewer_in(row: ReviewRow) -> Tree | None:
    """`reviewer` is the lane where no `lane` is given. Beside one, it tells that lane's reviewers apart."""
    for written in list(row.others):
        if values.key(written) in ("reviewer", "agent", "name"):
            return row.others.pop(written)
    return None


def _attempt(notes: Notes, row: ReviewRow) -> int | None:
    written = row.known.get("attempt")
    if isinstance(written, str) and values.plain(written) in ("true", "yes", "false", "no"):
        return 2 if values.flag(written) else 1
    return notes.read(f"{row.path}.attempt", written, _pass_number)
