"""The kinds of source. A new one is a reader in `postmortems.sources`, and a line here."""

from collections.abc import Callable
from dataclasses import dataclass

from postmortems.models import Source
from postmortems.sources import github, linear, watched_folder
from postmortems.sources.base import Cursor, Page

GITHUB = "github"


@dataclass(frozen=True)
class SourceKind:
    """`read_name` raises ValueError with what it expected. `variable` holds its credential."""

    label: str
    source: Source
    read_name: Callable[[str], str]
    read_page: Callable[[str, Cursor], Page]
    unit: str
    variable: str = ""


KINDS = {
    GITHUB: SourceKind("GitHub", Source.GITHUB, github.repository_name, github.read_page, "comment", "GITHUB_TOKEN"),
    "linear": SourceKind("Linear", Source.LINEAR, linear.team_key, linear.read_page, "comment", "LINEAR_API_KEY"),
    "folder": SourceKind("Folder", Source.FOLDER, watched_folder.folder_path, watched_folder.read_page, "file"),
}
