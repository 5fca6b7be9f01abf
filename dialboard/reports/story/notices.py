"""The advice's notices, in the room that a short story has. Where there are many, each kind becomes one notice."""

from collections.abc import Sequence

from django.urls import reverse

from dialboard.display import words
from dialboard.profiles.advice import Advice, Notice, NoticeKind

MOST_WORDS = 70
MOST_WORDS_OF_A_KIND = 45
MOST_NOTICES_OF_A_KIND = 2
MOST_NAMED = 5


def urgent_notices(advice: Advice) -> list[Notice]:
    """Return the failing sources, the floor breaches and the audit alarms. Their number is always said."""
    sources = _of_kind(advice, NoticeKind.SOURCE_FAILING)
    breaches = _of_kind(advice, NoticeKind.FLOOR_BREACH)
    alarms = _of_kind(advice, NoticeKind.AUDIT_ALARM)
    # An alarm in full has its own button, so alarms are the last to be shortened.
    if len(alarms) > MOST_NOTICES_OF_A_KIND:
        text = f"{words.count(len(alarms), 'audit alarm')}: {_named(alarms)}."
        alarms = [Notice(NoticeKind.AUDIT_ALARM, text, reverse("profiles"))]
    if not _fit(sources, MOST_WORDS - _length(alarms + breaches)):
        text = f"Runs may be missing from {words.count(len(sources), 'source')}: {_named(sources)}."
        sources = [Notice(NoticeKind.SOURCE_FAILING, text, reverse("sources"))]
    if not _fit(breaches, MOST_WORDS - _length(alarms + sources)):
        breaches = [Notice(NoticeKind.FLOOR_BREACH, f"{_named(breaches)}.", breaches[0].url)]
    return sources + breaches + alarms


def other_notices(advice: Advice, details_url: str) -> list[Notice]:
    """Return the proposals to raise a dial, and what runs with no support. Urgent notices leave them less room."""
    room = MOST_WORDS - _length(urgent_notices(advice))
    proposals = _of_kind(advice, NoticeKind.PROPOSAL)
    if not _fit(proposals, room):
        text = f"{words.count(len(proposals), 'proposal')} to raise a dial."
        proposals = [Notice(NoticeKind.PROPOSAL, text, details_url)]

    unsupported = _of_kind(advice, NoticeKind.UNSUPPORTED)
    if not _fit(unsupported, room - _length(proposals)):
        text = f"Unsupported: {words.count(len(unsupported), 'setting')} lowered without waiting for evidence."
        unsupported = [Notice(NoticeKind.UNSUPPORTED, text, details_url)]
    return proposals + unsupported


def _of_kind(advice: Advice, kind: NoticeKind) -> list[Notice]:
    return [notice for notice in advice.notices if notice.kind == kind]


def _length(notices: Sequence[Notice]) -> int:
    return sum(len(notice.text.split()) for notice in notices)


def _fit(notices: Sequence[Notice], room: int) -> bool:
    """Return whether these can be given in full, in that many words."""
    if not notices:
        return True
    return len(notices) <= MOST_NOTICES_OF_A_KIND and _length(notices) <= min(room, MOST_WORDS_OF_A_KIND)


def _named(notices: Sequence[Notice]) -> str:
    names = [notice.brief or notice.text for notice in notices[:MOST_NAMED]]
    if len(notices) > MOST_NAMED:
        names.append(f"and {len(notices) - MOST_NAMED:,} more")
    return ", ".join(names)
