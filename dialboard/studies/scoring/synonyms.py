"""A review's line in a harness's own words, put into the study's keys.

What is plain is read, and what is in doubt is refused, so that neither passes for a clean review or a false finding.
"""

from collections.abc import Iterator
from typing import NamedTuple

from postmortems.parsing import UnreadableError

from . import vocabulary
from .fields import MAX_NAME, keyword
from .keys import JsonObject, objects_in, own_keys, quote
from .statuses import settle_status
from .study import ReviewStatus
from .vocabulary import is_given, is_no, is_one_of, is_yes, squeezed

# Under these keys a null says "not known", which is not the same as leaving the key out.
MEANINGFUL_NULLS = frozenset(["findings", "matches", "judged"])


class StrayText(NamedTuple):
    """Text under a key of one's own, in an object that lacks `proper_key`. If it names a defect, it is misplaced."""

    text: str
    key: str
    proper_key: str


def translate_review(review: JsonObject) -> None:
    """Rewrite a review and its findings in the study's own keys. The keys that it has read are removed."""
    settle_status(review)
    if review.get("findings", []) is None:
        del review["findings"]
    all_unjudged = False
    if own_keys("review", review):
        _refuse_findings_under_another_key(review)
        _read_money(review)
        _read_tokens(review)
        _read_attempt(review)
        _read_verdict(review)
        all_unjudged = _take_not_judged(review, own_keys("review", review))
    for kind, finding in objects_in("review", review):
        if kind == "findings":
            _translate_finding(finding, all_unjudged)


def stray_texts(review: JsonObject) -> Iterator[StrayText]:
    """Yield the texts in a translated review that would be lost catches if they were ids of its case's defects."""
    if _has_failed(review):
        return
    for kind, row in objects_in("review", review):
        proper_key = "findings" if kind == "review" else "matches"
        if proper_key in row or not row.get("judged", True):
            continue
        for key in own_keys(kind, row):
            for text in _texts_in(row[key]):
                yield StrayText(text, key, proper_key)


def _texts_in(value: object) -> list[str]:
    if isinstance(value, str):
        return [part.strip() for part in value[:MAX_NAME].split(",")]
    if isinstance(value, list):
        return [str(item) for item in value if isinstance(item, str | int)]
    if isinstance(value, dict):
        return list(value)
    return []


def _has_failed(review: JsonObject) -> bool:
    return keyword(review.get("status")) == ReviewStatus.FAILED


def _keys_among(kind: str, row: JsonObject, words: frozenset[str]) -> list[str]:
    return [key for key in own_keys(kind, row) if squeezed(key) in words]


def _refuse_findings_under_another_key(review: JsonObject) -> None:
    if review.get("findings") or _has_failed(review):
        return
    for key in own_keys("review", review):
        named_like_findings = squeezed(key) in vocabulary.FOUND and is_given(review[key])
        shaped_like_findings = "findings" not in review and _is_shaped_like_findings(review[key])
        if named_like_findings or shaped_like_findings or _holds_matches(review[key]):
            raise UnreadableError(
                f"{quote(key)} is not a key, and the review would count as clean. "
                'List what it found as "findings": [{"matches": ["ID"]}], or "findings": [] for nothing'
            )


def _is_shaped_like_findings(value: object) -> bool:
    if isinstance(value, dict):
        return bool(value.get("findings"))
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _holds_matches(value: object) -> bool:
    if not isinstance(value, list):
        return False
    return any(isinstance(item, dict) and item.get("matches") for item in value)


def _move(row: JsonObject, key: str, proper_key: str, value: object) -> None:
    """Put a value under the study's own key, unless the row has that key already."""
    if proper_key not in row:
        row[proper_key] = value
        del row[key]


def _read_money(review: JsonObject) -> None:
    for key in _keys_among("review", review, vocabulary.DOLLARS):
        _move(review, key, "cost_usd", review[key])
    for key in _keys_among("review", review, vocabulary.MONEY_OF_UNKNOWN_UNIT):
        if str(review[key]).startswith("$"):
            _move(review, key, "cost_usd", review[key])
        elif "cost_usd" not in review:
            raise UnreadableError(f"{quote(key)} is not a key. Give a review's cost in US dollars, as “cost_usd”")


def _read_tokens(review: JsonObject) -> None:
    for key in _keys_among("review", review, vocabulary.TOKENS):
        if type(review[key]) is int:
            _move(review, key, "tokens", review[key])


def _read_attempt(review: JsonObject) -> None:
    for key in _keys_among("review", review, vocabulary.ATTEMPT):
        _move(review, key, "attempt", review[key])
    for key in _keys_among("review", review, vocabulary.RETRY):
        if isinstance(review[key], int):
            _move(review, key, "attempt", review[key] + 1)


def _read_verdict(review: JsonObject) -> None:
    for key in own_keys("review", review):
        if _says_approved(squeezed(key), review[key]):
            _move(review, key, "verdict", "approve")


def _says_approved(word: str, value: object) -> bool:
    if word in vocabulary.APPROVED_IF_TRUE:
        return is_yes(value)
    if word in vocabulary.APPROVED_IF_FALSE:
        return value is False
    if word in vocabulary.VERDICT:
        return isinstance(value, str) and vocabulary.is_approval(value)
    # Under a key such as `outcome`, "ok" or "passed" may say only that the review ran.
    return word in vocabulary.ENDINGS and is_one_of(value, vocabulary.APPROVED)


def _take_not_judged(row: JsonObject, keys: list[str]) -> bool:
    """Remove those of `keys` which say that findings were not judged, and say whether there were any."""
    saying_so = [key for key in keys if _says_not_judged(squeezed(key), row[key])]
    for key in saying_so:
        del row[key]
    return bool(saying_so)


def _says_not_judged(word: str, value: object) -> bool:
    if word in vocabulary.NOT_JUDGED_IF_TRUE:
        return is_yes(value)
    if word in vocabulary.NOT_JUDGED_IF_FALSE:
        return is_no(value)
    if word in vocabulary.NOT_JUDGED_IF_GIVEN:
        return is_given(value)
    return is_one_of(value, vocabulary.NOT_JUDGED)


def _translate_finding(finding: JsonObject, all_unjudged: bool) -> None:
    _read_gating(finding)
    if finding.get("matches"):
        _keep_judged(finding)
        return
    _refuse_true_without_matches(finding)
    null_matches = finding.get("matches", []) is None
    if null_matches:
        del finding["matches"]
    said_not_judged = _take_not_judged(finding, own_keys("findings", finding))
    if "judged" in finding:
        finding["judged"] = finding["judged"] or False
    elif null_matches or said_not_judged or all_unjudged:
        finding["judged"] = False


def _read_gating(finding: JsonObject) -> None:
    for key in _keys_among("findings", finding, vocabulary.GATING):
        if is_yes(finding[key]) or is_no(finding[key]):
            _move(finding, key, "gating", is_yes(finding[key]))
    for key in _keys_among("findings", finding, vocabulary.NOT_GATING):
        if is_yes(finding[key]):
            _move(finding, key, "gating", False)


def _refuse_true_without_matches(finding: JsonObject) -> None:
    """Refuse a finding that is called true and has no `matches`, since it would count as false."""
    if "matches" in finding:
        return
    for key in own_keys("findings", finding):
        is_marked_true = squeezed(key) in vocabulary.TRUE_IF_TRUE and is_yes(finding[key])
        if is_marked_true or is_one_of(finding[key], vocabulary.TRUE_FINDING):
            raise UnreadableError(f"{quote(key)} calls a finding true. List the defects that it found under “matches”")


def _keep_judged(finding: JsonObject) -> None:
    """Take a finding that has matches as judged, and refuse one that says otherwise."""
    if is_no(finding.pop("judged", True)):
        raise UnreadableError("a finding has matches, but says that it was not judged")
