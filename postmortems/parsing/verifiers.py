"""The block's `verifiers`, and each one's count, such as `qa_findings`."""

import re
from collections.abc import Collection

from . import caveats, count_text, names, remarks, review_signs, values
from .caveats import Caveat
from .errors import MAX_VERIFIERS, check_names
from .notes import Keys, Notes, quote
from .remarks import CountOwner, Sign
from .tree import Tree, flatten
from .vocabulary import (
    STARTER_LOOPS,
    STARTER_VERIFIERS,
    Count,
    NoCount,
    Setting,
    Verifier,
    WarningKind,
    count_key,
    is_positive,
    weight,
)
from .zeros import Doubt, doubt_beside, read_count, state_count, warn_of_doubt, warn_of_words

_PARTS = Keys(status="setting state result ran", findings="found count must_fix must_fixes")


@values.remembered
def counted_by(written: str) -> Verifier | None:
    """The verifier that a key such as `a11y_findings` or `qaFindings` gives the count of."""
    key = values.key(values.snake(re.sub(r"(?<=[A-Za-z])Findings$", "_findings", written)))
    if not key.endswith("_findings"):
        return None
    try:
        verifier = names.verifier(key.removesuffix("_findings"))
        is_a_loop = verifier not in STARTER_VERIFIERS and names.loop(verifier) in STARTER_LOOPS
    except ValueError:
        return None
    return None if is_a_loop else verifier


def read_verifiers(notes: Notes, tree: Tree | None, other_keys: dict[str, Tree], taken: Collection[str]) -> None:
    """Read the settings, and the counts among the block's `other_keys`, which keeps the rest.

    `taken` are the names of the record's loops and lanes. `security_findings` is no verifier's if `security` is a loop.
    """
    settings = notes.named("verifiers", tree, names.verifier)
    counts = _take_counts(notes, other_keys, set(taken).difference(settings, STARTER_VERIFIERS))
    check_names("verifiers", len({*STARTER_VERIFIERS, *settings, *counts}), MAX_VERIFIERS)
    elsewhere = {verifier: _caveats(verifier, tree, other_keys) for verifier in {*settings, *counts}}
    for verifier, setting in settings.items():
        if isinstance(setting, dict):
            settings[verifier] = _unpacked(verifier, setting, counts)
    for verifier, count in counts.items():
        key = count_key(verifier)
        state_count(notes, key, read_count(notes, key, count, CountOwner(verifier=verifier), elsewhere[verifier]))
    for verifier, setting in settings.items():
        _read_setting(notes, verifier, setting, elsewhere[verifier])


def _take_counts(notes: Notes, other_keys: dict[str, Tree], taken: set[str]) -> dict[Verifier, Tree]:
    counts: dict[Verifier, Tree] = {}
    for written in list(other_keys):
        verifier = counted_by(written)
        if verifier in taken or verifier in counts:
            notes.warn(WarningKind.NOT_READ, f"{written} is kept but not counted, since {verifier} has other counts.")
        elif verifier:
            counts[verifier] = other_keys.pop(written)
    return counts


def _caveats(verifier: Verifier, settings: Tree | None, other_keys: dict[str, Tree]) -> list[Caveat]:
    """The remarks on a verifier that stand apart from its setting: a note beside it, or a key such as `qa_error`."""
    found = []
    if isinstance(settings, dict):
        found += caveats.in_notes(settings)
        for written in settings:
            if _is_named(verifier, written):
                found += caveats.in_key(written)
    own_keys = {}
    for written, value in other_keys.items():
        name, _, last_word = values.key(values.snake(written)).rpartition("_")
        if name and _is_named(verifier, name):
            own_keys[last_word] = value
    sign = review_signs.of_other_keys(own_keys, is_retry=False)
    if sign.sign is not Sign.HARMLESS:
        found.append(Caveat(sign.remark))
    return found


def _is_named(verifier: Verifier, written: str) -> bool:
    try:
        return names.verifier(written) == verifier
    except ValueError:
        return False


def _unpacked(verifier: Verifier, entry: dict[str, Tree], counts: dict[Verifier, Tree]) -> Tree:
    """`{status: ran, findings: 1, ok: false}` as the setting `ran (ok: false)`. Its count goes to `counts`."""
    parts, others = _PARTS.sort(entry)
    if "findings" in parts:
        counts.setdefault(verifier, parts["findings"])
    if "status" not in parts:
        return entry
    sign = review_signs.of_other_keys(others, is_retry=False)
    if sign.sign is Sign.HARMLESS:
        return parts["status"]
    trouble = "failed, " if sign.sign is Sign.FAILED else ""
    return f"{flatten(parts['status'])} ({trouble}{sign.remark})"


def _read_setting(notes: Notes, verifier: Verifier, tree: Tree, elsewhere: list[Caveat]) -> None:
    """Read a setting, and what the words beside it say of the count: `ran, 2 findings` or `ran (crashed)`."""
    path = f"verifiers.{verifier}"
    notes.take(path, tree)
    count = _with_mentioned_count(notes, verifier, flatten(tree))
    if count is NoCount.FAILED or not Setting(notes.facts.get(path, Setting.RAN)).ran:
        return
    doubt = _doubt(verifier, tree, elsewhere)
    if doubt is None:
        return
    if not is_positive(count):
        notes.state(count_key(verifier), doubt.counts_as)
        warn_of_doubt(notes, path, doubt.remark)
    elif not remarks.sign(doubt.remark).is_an_answer:
        warn_of_words(notes, path, doubt.remark)


def _with_mentioned_count(notes: Notes, verifier: Verifier, text: str) -> Count | None:
    """The verifier's count, once any that its setting mentions is taken in."""
    key = count_key(verifier)
    stated: Count | None = notes.facts.get(key)
    mentioned = count_text.findings_in(text)
    if mentioned is None:
        return stated
    if isinstance(stated, int) and stated != mentioned:
        notes.warn(
            WarningKind.CONTRADICTION,
            f"{key} is {stated}, but verifiers.{verifier} is {quote(text)}. The larger was used.",
        )
    larger = max(stated, mentioned, key=weight)
    notes.state(key, larger)
    return larger


def _doubt(verifier: Verifier, tree: Tree, elsewhere: list[Caveat]) -> Doubt | None:
    """What puts a zero in doubt in a setting's words, in its comments or `elsewhere`, if anything does."""
    text = flatten(tree)
    if values.is_unknown(text):
        return None
    sign = remarks.sign(text)
    if sign is not Sign.HARMLESS:
        return Doubt.of(sign, text)
    return doubt_beside(tree, CountOwner(verifier=verifier), elsewhere)
