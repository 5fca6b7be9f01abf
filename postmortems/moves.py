"""The lead's corrections of a run's repository and pull request. Each moves documents from the address that they state.

A move belongs to an address and not to a document, so the documents that come later follow it too.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from .parsing.record import Address

REPO = "repo"
PR = "pr"
MOVING_PATHS = (REPO, PR)


class RunMove(BaseModel):
    """`corrections` has the right `repo`, the right `pr`, or both."""

    stated: Address
    corrections: dict[str, Any] = {}


def renamed(address: Address, repo_aliases: Mapping[str, str]) -> Address:
    """Return the address under its repository's current name."""
    if address.repo not in repo_aliases:
        return address
    return address.model_copy(update={"repo": repo_aliases[address.repo]})


def move_of(stated: Address, moves: Iterable[RunMove], repo_aliases: Mapping[str, str]) -> RunMove | None:
    """Return the move that a document with this address follows.

    One that names another item follows none: it is about the pull request that really has that number.
    """
    key = renamed(stated, repo_aliases).key
    same_key = [move for move in moves if renamed(move.stated, repo_aliases).key == key]
    for move in same_key:
        if move.stated.item == stated.item:
            return move
    for move in same_key:
        if not move.stated.item or not stated.item:
            return move
    return None
