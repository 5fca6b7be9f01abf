"""A count of findings, read with everything that could put it in doubt."""

from collections.abc import Sequence
from typing import NamedTuple

from . import count_text, ids, paths, remarks, review_signs, values
from .caveats import Caveat
from .notes import Keys, Notes, quote
from .partial_counts import says_partial
from .remarks import CountOwner, Sign
from .tree import Tree, comment_beside, comment_on, flatten
from .vocabulary import Count, NoCount, WarningKind, is_positive

_COUNT_KEYS = Keys(found="count findings total")


class ReadCount(NamedTuple):
    """`missing_part` is set when the count is only "at least", and says why."""

    value: Count | None
    missing_part: NoCount | None = None


def read_count(
    notes: Notes,
    path: str,
    tree: Tree | None,
    owner: CountOwner,
    caveats: Sequence[Caveat] = (),
    passes: int | None = 1,
) -> ReadCount:
    """Read the count for so many `passes`. `caveats` are remarks made elsewhere that may be about it."""
    if tree is None:
        return ReadCount(None)
    text = _as_text(tree)
    count = notes.read(path, text, count_text.count)
    if is_positive(count):
        comment = _comment_about(tree, owner)
        return ReadCount(count, _missing_part(notes, path, flatten(text), comment, passes))
    if count == 0 and says_partial(flatten(text), passes):
        warn_of_doubt(notes, path, tree)
        return ReadCount(NoCount.UNKNOWN)
    if count == 0 and (doubt := doubt_beside(tree, owner, caveats)):
        warn_of_doubt(notes, path, doubt.remark)
        return ReadCount(doubt.counts_as)
    if count in (NoCount.FAILED, NoCount.UNKNOWN) and values.key(flatten(tree)) != NoCount.FAILED:
        warn_of_doubt(notes, path, tree)
    return ReadCount(count)


def state_count(notes: Notes, path: str, read: ReadCount) -> None:
    notes.state(path, read.value)
    if read.missing_part:
        notes.state(paths.partial(path), [read.value, read.missing_part])


class Doubt(NamedTuple):
    """What a zero counts as, and the remark that is the cause."""

    counts_as: NoCount
    remark: str

    @classmethod
    def of(cls, sign: Sign, remark: str) -> "Doubt":
        return cls(NoCount.FAILED if sign is Sign.FAILED else NoCount.UNKNOWN, remark)


def doubt_beside(tree: Tree | None, owner: CountOwner, caveats: Sequence[Caveat] = ()) -> Doubt | None:
    """The comment or caveat that puts a zero in doubt, if there is one.

    A comment above a value, or on a key that it is indented under, is mostly a heading. It must name the trouble.
    """
    if not (caveats or comment_on(tree)):
        return None
    elsewhere = [caveat.text for caveat in caveats if caveat.loop in (None, owner.loop)]
    for remark in (comment_on(tree), *elsewhere):
        sign = remarks.sign(remark)
        if sign in (Sign.FAILED, Sign.NOT_RUN) and remarks.concerns(remark, owner):
            return Doubt.of(sign, remark)
    for remark in (comment_beside(tree), *elsewhere):
        if remarks.sign(remark) is not Sign.HARMLESS and remarks.concerns(remark, owner):
            return Doubt(NoCount.UNKNOWN, remark)
    return None


def warn_of_doubt(notes: Notes, path: str, remark: Tree) -> None:
    notes.warn(
        WarningKind.DOUBT,
        f"{path}: {quote(remark)} leaves it in doubt what the review found, so it counts as no answer.",
    )


def warn_of_words(notes: Notes, path: str, remark: Tree) -> None:
    notes.warn(WarningKind.DOUBT, f"{path}: {quote(remark)} was not fully understood. Its findings still count.")


def _as_text(tree: Tree) -> Tree:
    """A count that is written as a list or a mapping, as the words that say the same."""
    if isinstance(tree, list):
        return _list_as_text(tree)
    if isinstance(tree, str) or count_text.must_fixes(flatten(tree)) is not None:
        return flatten(tree)
    parts, others = _COUNT_KEYS.sort(tree)
    if "found" not in parts:
        return tree
    count = flatten(_as_text(parts["found"]))
    sign = review_signs.of_other_keys(others, is_retry=False)
    return count if sign.sign is Sign.HARMLESS else f"{count} ({sign.remark})"


def _list_as_text(entries: list[Tree]) -> Tree:
    """The sum of one number for each pass, or the number of ids. A list of anything else is no count."""
    texts = [flatten(entry) for entry in entries]
    if all(text.isdecimal() for text in texts):
        return " + ".join(texts) or "0"
    return str(len(set(texts))) if all(map(ids.is_plain_id, texts)) else entries


def _comment_about(tree: Tree, owner: CountOwner) -> str:
    """The comment on the line of a count above zero, if it may bear on that count."""
    comment = comment_beside(tree)
    sign = remarks.sign(comment)
    if sign is Sign.NOT_RUN or (sign is Sign.HARMLESS and not says_partial(comment, None)):
        return ""
    return comment if remarks.concerns(comment, owner) else ""


def _missing_part(notes: Notes, path: str, text: str, comment: str, passes: int | None) -> NoCount | None:
    """Why a count above zero is only a lower bound, if its words say so. Any that aren't understood get a warning."""
    said = f"{text} ({comment})" if comment else text
    if said.isdecimal() or remarks.tells_of_findings(said.partition("(")[2]):
        return None
    sign = remarks.sign(said)
    if sign is Sign.FAILED or says_partial(said, passes) or count_text.at_least(text):
        count = count_text.count(text[:2000])
        notes.warn(WarningKind.DOUBT, f"{path}: {quote(said)} is a partial count, so it is read as at least {count}.")
        return Doubt.of(sign, said).counts_as
    if not sign.is_an_answer:
        warn_of_words(notes, path, said)
    return None
