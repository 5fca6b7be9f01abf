"""The links at the top of every page."""

from dataclasses import dataclass
from functools import cache

from django.http import HttpRequest
from django.urls import reverse

from .access import is_lead


@dataclass(frozen=True)
class MenuEntry:
    """`folders` are the first parts of the addresses under which the entry is marked as the current one."""

    label: str
    page: str
    folders: tuple[str, ...]
    for_leads: bool = False


@dataclass(frozen=True)
class MenuLink:
    label: str
    url: str
    is_current: bool
    is_inbox: bool


DAILY = (
    MenuEntry("Report", "home", ("", "reports")),
    MenuEntry("Bill", "bill", ("bill",)),
    MenuEntry("Reviewers", "reviewers", ("reviewers",)),
    MenuEntry("Cuts", "cuts", ("cuts", "replay")),
    MenuEntry("Savings", "savings", ("savings",)),
    MenuEntry("Profiles", "profiles", ("profiles", "plans", "escapes")),
    MenuEntry("Runs", "runs", ("runs",)),
)
"""The pages that a lead decides on, in the order of the questions."""
UPKEEP = (
    MenuEntry("Deviations", "deviations", ("deviations",)),
    MenuEntry("Studies", "studies", ("studies",)),
    MenuEntry("Sources", "sources", ("sources", "digest")),
    MenuEntry("Inbox", "inbox", ("inbox",)),
    MenuEntry("Team", "team", ("team",), for_leads=True),
    MenuEntry("Settings", "settings", ("settings",), for_leads=True),
)


@cache
def _url(page: str) -> str:
    return reverse(page)


def menu(request: HttpRequest) -> dict[str, list[MenuLink]]:
    """Return the links that this person may follow, by group."""
    return {"daily": _links(request, DAILY), "upkeep": _links(request, UPKEEP)}


def _links(request: HttpRequest, entries: tuple[MenuEntry, ...]) -> list[MenuLink]:
    folder = request.path_info.split("/")[1]
    sees_all = is_lead(request)
    links = []
    for entry in entries:
        if sees_all or not entry.for_leads:
            is_current = folder in entry.folders
            links.append(MenuLink(entry.label, _url(entry.page), is_current, is_inbox=entry.page == "inbox"))
    return links
