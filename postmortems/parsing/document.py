"""A whole document to a record."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import webencodings

from . import address, caveats, templates, tree, values
from .block import read_dials
from .block_search import find_block, unwrapped
from .bots_document import read_bots_account
from .collected import as_collected, lists_measured_reviews, read_measured_reviews, read_sums
from .defects import read_defects, warn_of_proposals_outside_bots
from .errors import MAX_BYTES, BlankTemplateError, NotARecordError, TooLargeError, UnreadableError
from .layout import Layout, read_layout
from .notes import Keys, Notes, quote
from .outcomes import read_outcomes
from .record import NO_DIAL_BLOCK, Address, Record, Thread
from .reviews import read_reviews
from .row_costs import MONEY_KEYS
from .run_address import read_address
from .run_time import TIME_KEYS, read_times
from .schema import DIAL_KEYS, KEYS
from .spending import read_agents, read_spending
from .steps import read_steps
from .tree import Tree, flatten
from .verifiers import counted_by
from .vocabulary import DocumentKind, WarningKind

_OTHER_WORDS = {
    "judgment": "judgement",
    "repo": "repository",
    "pr": "pull_request",
    "deviations": "deviation",
    "surfaces": "surface surfaces_touched touched_surfaces",
    "reverted": "rolled_back was_reverted reverted_by reverted_in",
}
_KEYS = Keys(*KEYS, **_OTHER_WORDS, **MONEY_KEYS, **TIME_KEYS)
_KINDS = {
    "postmortem": DocumentKind.POSTMORTEM,
    "wrapup": DocumentKind.WRAP_UP,
    "measurement": DocumentKind.MEASUREMENT,
}
_MUST_AGREE: dict[str, Callable[[str], int]] = {"pr": lambda text: address.pull_request(text)[1], "zone": values.zone}


def decode(data: bytes, errors: str = "strict") -> str:
    """The text, as UTF-8 or whatever a byte order mark says. With `errors="replace"`, any bytes give a text."""
    try:
        text: str = webencodings.decode(data, "utf-8", errors=errors)[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnreadableError("the text is not UTF-8; save it as UTF-8", line) from None
    return text


def read_document(data: bytes | str, repo: str | None = None, thread: Thread | None = None) -> Record:
    """Read a document, as bytes or already decoded. `repo` and `thread` stand in for what it does not name itself."""
    if len(data) > MAX_BYTES:
        raise TooLargeError
    text = data if isinstance(data, str) else decode(data)
    if collected := as_collected(text):
        return _read_collected(collected, repo, thread)
    return _read_text(text, repo, thread)


def _read_collected(collected: dict[str, Any], repo: str | None, thread: Thread | None) -> Record:
    """Read sums, measured reviews or bots' reviews. The keys beside the reviews are those of any dial block."""
    if collected["type"] == DocumentKind.SPENDING:
        return Record(address=Address(repo=""), kind=DocumentKind.SPENDING, sums=read_sums(collected.get("sums")))
    measured: dict[str, Any]
    if "bot_reviews" not in collected:
        measured = {"measured_reviews": read_measured_reviews(collected.pop("reviews")), "has_dials": True}
    elif lists_measured_reviews(collected):
        raise UnreadableError("it has both measured `reviews` and `bot_reviews`. Give each a document of its own")
    else:
        measured = {"bots": read_bots_account(collected)}
    # In a branch's name, `<` could be taken for HTML or for a template's placeholder.
    record = _read_text(json.dumps(collected).replace("<", "\\u003c"), repo, thread)
    if "bots" in measured and not record.address.pr:
        raise UnreadableError("`bot_reviews` are those of one pull request. Add `pr`")
    return record.model_copy(update=measured)


def _read_text(text: str, repo: str | None, thread: Thread | None) -> Record:
    layout = read_layout(text)
    _refuse_other_texts(text, layout)
    notes = Notes()
    stated, other_keys = _stated_keys(notes, text, layout)
    kind = _kind(layout, stated) or DocumentKind.POSTMORTEM
    has_dials = _has_dials(stated, other_keys)
    if templates.is_blank(layout, stated, has_dials):
        raise BlankTemplateError
    if not has_dials and kind is not DocumentKind.MEASUREMENT:
        notes.warn(WarningKind.NO_DIAL_BLOCK, NO_DIAL_BLOCK)

    found = read_address(notes, layout, stated, repo, thread or Thread(), kind is DocumentKind.MEASUREMENT)
    reviews = read_reviews(notes, stated.get("reviews"), caveats.in_settings(stated))
    read_dials(notes, stated, other_keys, reviews)
    read_defects(notes, stated.get("defects"))
    warn_of_proposals_outside_bots(notes, reviews)
    read_times(notes, stated)
    read_spending(notes, stated)
    agents = read_agents(notes, stated.get("agents"))
    read_outcomes(notes, layout, stated, reviews)
    if "bot_reviews" in other_keys:
        notes.warn(WarningKind.NOT_READ, 'bot_reviews is read only in JSON with "type": "measurement".')
    if "anchor" in stated:
        notes.extra["anchor"] = stated["anchor"]
    return Record(
        address=found.address,
        names_repo=found.names_repo,
        took_thread=found.took_thread,
        kind=kind,
        has_dials=has_dials,
        facts=notes.facts,
        reviews=reviews,
        steps=read_steps(layout, notes.facts),
        agents=agents,
        extra=notes.extra,
        warnings=notes.warnings,
    )


def _refuse_other_texts(text: str, layout: Layout) -> None:
    if not text.strip():
        raise NotARecordError("it is empty")
    has_heading = any(section.is_named("proposal_verdicts") for section in layout.sections[:2])
    if has_heading or re.match(r"(?i)\W*proposal verdicts", text[:100]):
        raise NotARecordError("it is a “Proposal verdicts” comment, not a record of a run")


def _stated_keys(notes: Notes, text: str, layout: Layout) -> tuple[dict[str, Tree], dict[str, Tree]]:
    """What the front matter and the dial block state under a block's keys, and their other keys as written."""
    front, front_others = _KEYS.sort(notes.entries("", _front_matter(layout)))
    announced = _kind(layout, front) is not None
    block, block_others = _KEYS.sort(notes.entries("", find_block(notes, layout, announced)))
    stated = dict(front)
    for key, value in block.items():
        if key not in front or not values.is_unknown(flatten(value)):
            stated[key] = value
    other_keys = front_others | block_others
    if not announced and not _is_unannounced_record(layout, stated, other_keys, block, block_others):
        raise NotARecordError(_why_not(text))
    _compare(notes, front, block)
    return stated, other_keys


def _front_matter(layout: Layout) -> dict[str, Tree]:
    if layout.front_matter is None:
        return {}
    return unwrapped(tree.load(layout.front_matter.text, layout.front_matter.line))


def _is_unannounced_record(
    layout: Layout,
    stated: dict[str, Tree],
    other_keys: dict[str, Tree],
    block: dict[str, Tree],
    block_others: dict[str, Tree],
) -> bool:
    """Whether a document that no title or type announces is a record. A plan has a zone in its front matter too."""
    if block or _has_dials({}, block_others):
        if _kind(layout, stated) is DocumentKind.MEASUREMENT:
            return True
        return _has_dials(stated, other_keys) or "pr" in stated or "item" in stated
    is_front_matter_alone = "type" not in stated and not any(layout.paragraphs())
    return is_front_matter_alone and _has_dials(stated, other_keys)


def _has_dials(stated: dict[str, Tree], other_keys: dict[str, Tree]) -> bool:
    return not DIAL_KEYS.isdisjoint([*stated, *other_keys]) or any(map(counted_by, other_keys))


def _compare(notes: Notes, front: dict[str, Tree], block: dict[str, Tree]) -> None:
    for key, read in _MUST_AGREE.items():
        if key not in front or key not in block:
            continue
        with suppress(ValueError):
            if read(flatten(front[key])) != read(flatten(block[key])):
                notes.warn(
                    WarningKind.CONTRADICTION,
                    f"{key} is {quote(front[key])} in the front matter, but {quote(block[key])} in the block, "
                    "which was used.",
                )


def _kind(layout: Layout, stated: dict[str, Tree]) -> DocumentKind | None:
    written = values.key(flatten(stated.get("type", ""))).replace("_", "")
    for word, kind in _KINDS.items():
        if written.startswith(word):
            return kind
    return layout.titled_kind


def _why_not(text: str) -> str:
    if re.search(r"""(?im)(?:^|[{,])\s{0,20}["']?type["']?: *["']?spending\b""", text[:1000]):
        return 'sums of spending must be JSON, with "type": "spending"'
    if "\0" in text:
        return "it has NUL bytes, so it is not UTF-8 text; save it as UTF-8"
    if re.match(r"(?i)\W*(?:post[ -]?mortem|wrap[ -]?up)(?: report)? template\b", text[:100]):
        return "it is the unfilled template"
    if re.search(r"(?im)^ {0,3}>.{0,20}dial record", text):
        return "its dial block is inside a quotation, so it is a reply, not a record"
    if "\n" not in text.strip() and re.search(r"(?i)dial record|zone:", text):
        return "it is all on one line. With curl, use --data-binary: -d drops the line breaks"
    return "it is not a postmortem, a wrap-up or a dial block"
