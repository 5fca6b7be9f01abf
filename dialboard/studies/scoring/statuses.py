"""Whether a review was completed, where its line says so in other words than `status`."""

from postmortems.parsing import UnreadableError

from . import vocabulary
from .fields import MAX_TITLE, keyword
from .keys import JsonObject, own_keys, quote
from .study import ReviewStatus
from .vocabulary import is_given, is_no, is_one_of, is_yes, squeezed, tells_of_failure

_ASK_FOR_STATUS = 'Give the review a "status": ok, partial or failed'


def settle_status(review: JsonObject) -> None:
    """Give a review the status that its own keys state, or refuse it where they leave that in doubt."""
    stated = keyword(review.get("status"))
    implied = _take_implied_statuses(review)
    if not implied:
        if stated is None:
            _refuse_doubt(review)
        return
    key = min(implied)
    if stated == ReviewStatus.OK:
        raise UnreadableError(f"its status is ok, but {quote(key)} says that the review was not completed")
    if stated is not None:
        return
    if ReviewStatus.FAILED not in implied.values():
        review["status"] = ReviewStatus.PARTIAL
    elif review.get("findings"):
        raise UnreadableError(f"it has findings, but {quote(key)} says that it was not completed. {_ASK_FOR_STATUS}")
    else:
        review["status"] = ReviewStatus.FAILED


def stated_cause(review: JsonObject) -> str | None:
    """Return the text in which a review says why it failed, under `error` or a key like it."""
    for key in own_keys("review", review):
        value = review[key]
        if not isinstance(value, str) or squeezed(key) not in vocabulary.FAILED_IF_GIVEN:
            continue
        if is_given(value) and not is_yes(value):
            return value[:MAX_TITLE].encode(errors="replace").decode()
    return None


def refuse_failure_as_verdict(review: JsonObject) -> None:
    """Refuse a review that would count as clean although its verdict is a word such as "error"."""
    if "status" in review or review.get("findings"):
        return
    verdict = review.get("verdict")
    if is_one_of(verdict, vocabulary.NOT_COMPLETED) or tells_of_failure(verdict):
        raise _doubt("verdict", verdict)


def _take_implied_statuses(review: JsonObject) -> dict[str, ReviewStatus]:
    """Remove the keys that plainly say that the review was not completed, and return what each says."""
    implied = {}
    for key in own_keys("review", review):
        status = _status_implied_by(squeezed(key), review[key])
        if status:
            implied[key] = status
            del review[key]
    return implied


def _status_implied_by(word: str, value: object) -> ReviewStatus | None:
    if word in vocabulary.FAILED_IF_TRUE and is_yes(value):
        return ReviewStatus.FAILED
    if word in vocabulary.FAILED_IF_GIVEN and is_given(value):
        return ReviewStatus.FAILED
    if word in vocabulary.FAILED_IF_FALSE and is_no(value):
        return ReviewStatus.FAILED
    if word in vocabulary.PARTIAL_IF_TRUE and is_yes(value):
        return ReviewStatus.PARTIAL
    return None


def _refuse_doubt(review: JsonObject) -> None:
    """Refuse a review with no status if anything on its line hints at a failure."""
    if review.get("findings", []) is None:
        raise UnreadableError('its findings are null. Write "findings": [] for a clean review, or "status": "failed"')
    looks_clean = not review.get("findings")
    for key in own_keys("review", review):
        if is_one_of(review[key], vocabulary.NOT_COMPLETED):
            raise _doubt(key, review[key])
        # A linter counts its errors and exits with 1, so these are no hint beside findings.
        if looks_clean and _hints_at_failure(squeezed(key), review[key]):
            raise _doubt(key, review[key])
        # With no list of findings, a remark is all that tells a failure from a clean review.
        if "findings" not in review and squeezed(key) not in vocabulary.NAMES and tells_of_failure(review[key]):
            raise _doubt(key, review[key])


def _hints_at_failure(word: str, value: object) -> bool:
    """Say whether a key hints at a failure, or else one in the object under it, as in {"meta": {"error": "429"}}."""
    if _key_hints_at_failure(word, value):
        return True
    if not isinstance(value, dict):
        return False
    return any(_inner_key_hints_at_failure(squeezed(key), inner) for key, inner in value.items())


def _inner_key_hints_at_failure(word: str, value: object) -> bool:
    if _status_implied_by(word, value) or _key_hints_at_failure(word, value):
        return True
    return word == "status" and tells_of_failure(value)


def _key_hints_at_failure(word: str, value: object) -> bool:
    if word in vocabulary.ENDINGS:
        return tells_of_failure(value)
    if word in vocabulary.HTTP_STATUSES:
        return str(value).startswith(("4", "5"))
    if word in vocabulary.EXIT_CODES or word in vocabulary.FAILED_IF_TRUE - {"timeout"}:
        return is_given(value)
    return is_given(value) and any(stem in word for stem in vocabulary.FAILURE_STEMS)


def _doubt(key: str, value: object) -> UnreadableError:
    return UnreadableError(f"{quote(key)} is {quote(value)}, so the review may have failed. {_ASK_FOR_STATUS}")
