"""A count of findings, read with everything that could put its zero in doubt."""

from collections.abc import Collection

from . import remarks, values
from .notes import Notes, quote
from .tree import Tree, comment_on, flatten
from .vocabulary import Count, NoCount


def read_count(
    notes: Notes,
    path: str,
    tree: Tree | None,
    subject: Collection[str],
    lanes: Collection[str] = (),
    caveat: str = "",
) -> Count | None:
    """`subject` says whose count it is. `caveat` is a remark made elsewhere that may be about it."""
    count = 0 if tree == [] else notes.read(path, tree, remarks.count)
    if count == 0:
        for remark in (comment_on(tree), caveat):
            failed = remarks.says_failed(remark)
            if (failed or remarks.says_not_run(remark)) and remarks.concerns(remark, subject, lanes):
                warn_of_doubt(notes, path, remark)
                return NoCount.FAILED if failed else NoCount.UNKNOWN
    elif count in (NoCount.FAILED, NoCount.UNKNOWN) and tree and values.key(flatten(tree)) != NoCount.FAILED:
        warn_of_doubt(notes, path, tree)
    return count


def warn_of_doubt(notes: Notes, path: str, remark: Tree) -> None:
    notes.warn(f"{path}: {quote(remark)} leaves it in doubt that the review finished, so it counts as no answer.")


def lanes_caveat(block: dict[str, Tree]) -> str:
    """What is remarked of the lanes, where it tells of a failure: `dual (claude timed out)`."""
    lanes = block.get("lanes", "")
    text = flatten(lanes)
    return next(filter(remarks.says_failed, (text.partition("(")[2] or text, comment_on(lanes))), "")
