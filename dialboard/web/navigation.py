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


MENU = (
    MenuEntry("Report", "home", ("", "reports")),
    MenuEntry("Bill", "bill", ("bill",)),
    MenuEntry("Runs", "runs", ("runs",)),
    MenuEntry("Profiles", "profiles", ("profiles", "plans", "escapes")),
    MenuEntry("Deviations", "deviations", ("deviations",)),
    MenuEntry("Cuts", "cuts", ("cuts", "replay")),
    MenuEntry("Savings", "savings", ("savings",)),
    MenuEntry("Studies", "studies", ("studies",)),
    MenuEntry("Sources", "sources", ("sources", "digest")),
    MenuEntry("Inbox", "inbox", ("inbox",)),
    MenuEntry("Team", "team", ("team",), for_leads=True),
    MenuEntry("Settings", "settings", ("settings",), for_leads=True),
)


@cache
def _url(page: str) -> str:
    return reverse(page)


def menu(request: HttpRequest) -> list[MenuLink]:
    """Return the links that this person may follow."""
    folder = request.path_info.split("/")[1]
    sees_all = is_lead(request)
    links = []
    for entry in MENU:
        if sees_all or not entry.for_leads:
            is_current = folder in entry.folders
            links.append(MenuLink(entry.label, _url(entry.page), is_current, is_inbox=entry.page == "inbox"))
    return links
