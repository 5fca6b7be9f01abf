"""A count of findings, read with everything that could put it in doubt."""

from typing import NamedTuple

from . import count_text, paths, remarks, values
from .notes import Notes, quote
from .remarks import CountOwner, Sign
from .tree import Tree, comment_beside, comment_on, flatten
from .vocabulary import Count, NoCount, WarningKind, is_positive


class ReadCount(NamedTuple):
    """`missing_part` is set when the count is only "at least", and says why."""

    value: Count | None
    missing_part: NoCount | None = None


def read_count(
    notes: Notes, path: str, tree: Tree | None, owner: CountOwner, caveat: str = "", passes: int | None = 1
) -> ReadCount:
    """Read the count for so many `passes`. `caveat` is a remark made elsewhere that may be about it."""
    if tree is None:
        return ReadCount(None)
    text = "0" if tree == [] else _as_text(tree)
    count = notes.read(path, text, count_text.count)
    if is_positive(count):
        return ReadCount(count, _missing_part(notes, path, flatten(tree), count, passes))
    if count == 0:
        return ReadCount(_checked_zero(notes, path, tree, owner, caveat, passes))
    if count in (NoCount.FAILED, NoCount.UNKNOWN) and values.key(flatten(tree)) != NoCount.FAILED:
        warn_of_doubt(notes, path, tree)
    return ReadCount(count)


def state_count(notes: Notes, path: str, read: ReadCount) -> None:
    notes.state(path, read.value)
    if read.missing_part:
        notes.state(paths.partial(path), [read.value, read.missing_part])


def doubt_in_comments(tree: Tree | None, owner: CountOwner, caveat: str = "") -> tuple[NoCount, str] | None:
    """The comment or caveat that puts a zero in doubt, after what the zero then counts as.

    A comment above a value, or on a key that it is indented under, is mostly a heading. It must name the trouble.
    """
    if not (caveat or comment_on(tree)):
        return None
    for remark in (comment_on(tree), caveat):
        sign = remarks.sign(remark)
        if sign in (Sign.FAILED, Sign.NOT_RUN) and remarks.concerns(remark, owner):
            return NoCount.FAILED if sign is Sign.FAILED else NoCount.UNKNOWN, remark
    for remark in (comment_beside(tree), caveat):
        if remarks.sign(remark) is Sign.NOT_UNDERSTOOD and remarks.concerns(remark, owner):
            return NoCount.UNKNOWN, remark
    return None


def warn_of_doubt(notes: Notes, path: str, remark: Tree) -> None:
    notes.warn(
        WarningKind.DOUBT,
        f"{path}: {quote(remark)} leaves it in doubt what the review found, so it counts as no answer.",
    )


def warn_of_words(notes: Notes, path: str, remark: Tree) -> None:
    notes.warn(WarningKind.DOUBT, f"{path}: {quote(remark)} was not fully understood. Its findings still count.")


def lanes_caveat(block: dict[str, Tree]) -> str:
    """What is remarked of the lanes, where it tells of a failure: `dual (claude timed out)`."""
    lanes = block.get("lanes", "")
    text = flatten(lanes)
    for remark in (text.partition("(")[2] or text, comment_on(lanes)):
        if remarks.says_failed(remark):
            return remark
    return ""


def _as_text(tree: Tree) -> Tree:
    """A count by severity, such as `{must_fix: 2, nits: 1}`, as the words that say the same."""
    if isinstance(tree, dict) and count_text.must_fixes(flatten(tree)) is not None:
        return flatten(tree)
    return tree


def _checked_zero(notes: Notes, path: str, tree: Tree, owner: CountOwner, caveat: str, passes: int | None) -> Count:
    if remarks.says_partial(flatten(tree), passes):
        warn_of_doubt(notes, path, tree)
        return NoCount.UNKNOWN
    doubt = doubt_in_comments(tree, owner, caveat)
    if doubt is None:
        return 0
    count, remark = doubt
    warn_of_doubt(notes, path, remark)
    return count


def _missing_part(notes: Notes, path: str, text: str, count: int, passes: int | None) -> NoCount | None:
    """Why a count above zero is only a lower bound, if its words say so. Any that aren't understood get a warning."""
    if text.isdecimal() or remarks.tells_of_findings(text.partition("(")[2]):
        return None
    sign = remarks.sign(text)
    if sign is Sign.FAILED or remarks.says_partial(text, passes):
        notes.warn(WarningKind.DOUBT, f"{path}: {quote(text)} is a partial count, so it is read as at least {count}.")
        return NoCount.FAILED if sign is Sign.FAILED else NoCount.UNKNOWN
    if sign is not Sign.HARMLESS:
        warn_of_words(notes, path, text)
    return None
