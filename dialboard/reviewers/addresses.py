"""The addresses of the Reviewers pages."""

from urllib.parse import urlencode

from django.urls import reverse

from dialboard.profiles.cutting import period_query
from dialboard.tallies.scope import Scope


def reviewers_url(scope: Scope) -> str:
    return f"{reverse('reviewers')}?{urlencode(period_query(scope), safe='/')}"


def findings_url(scope: Scope, bot: str) -> str:
    """Return the address of the findings that only this bot had."""
    query = {"lane": bot} | period_query(scope)
    return f"{reverse('reviewer-findings')}?{urlencode(query, safe='/')}"


def prices_url() -> str:
    return f"{reverse('reviewers')}#prices"


def matches_url(bot: str) -> str:
    return f"{reverse('matches')}?{urlencode({'lane': bot})}"
