"""The kinds of source. A new one is a reader, usually in `postmortems.sources`, and one entry in `KINDS`."""

from collections.abc import Callable
from dataclasses import dataclass

from postmortems.sources import github, github_api, linear, watched_folder
from postmortems.sources.base import Cursor, SourcePage

from . import transcript_source


@dataclass(frozen=True)
class SourceKind:
    """All that the sweep, the pages and the command know about one kind of source."""

    label: str
    name_help: str
    """What a lead types to name one."""
    read_name: Callable[[str], str]
    """Returns the name in its one spelling, or raises ValueError with what it expected."""
    read_page: Callable[[str, Cursor], SourcePage]
    """Returns the page at the cursor, or raises a SourceError."""
    unit: str
    """What it reads, as in "12 comments read"."""
    credential: str = ""
    """The environment variable that holds its secret."""
    has_authors: bool = False
    """Some of its texts are held, so the lead can list authors who count."""
    advice_on_held: str = ""
    is_repository: bool = False
    """Its name is a repository on GitHub, whose pull requests fill in what runs lack."""
    is_path: bool = False
    """On the command line, its name may be a relative path."""
    drops_markers: bool = False
    """The service strips HTML comments, so the parts of a split record are told by what they say."""


KINDS = {
    "github": SourceKind(
        label="GitHub",
        name_help="owner/name",
        read_name=github.repository_name,
        read_page=github.read_page,
        unit="comment",
        credential=github_api.TOKEN_VARIABLE,
        has_authors=True,
        advice_on_held="If members are held, give GITHUB_TOKEN the organization permission “Members: read” "
        "(read:org for a classic token), and sweep from the start.",
        is_repository=True,
    ),
    "linear": SourceKind(
        label="Linear",
        name_help=f"a team's key, or {linear.EVERY_TEAM}",
        read_name=linear.team_key,
        read_page=linear.read_page,
        unit="comment",
        credential=linear.KEY_VARIABLE,
        has_authors=True,
        drops_markers=True,
    ),
    "folder": SourceKind(
        label="Folder",
        name_help="its path on the server",
        read_name=watched_folder.folder_path,
        read_page=watched_folder.read_page,
        unit="file",
        is_path=True,
    ),
    "transcripts": SourceKind(
        label="Transcripts",
        name_help="the agents' folders on the server, such as ~/.claude, ~/.codex",
        read_name=transcript_source.folder_list,
        read_page=transcript_source.read_page,
        unit="document",
    ),
}
"""By the name that is stored and typed, which has up to 12 characters."""
