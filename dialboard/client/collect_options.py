"""The options of `dialboard collect`."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from postmortems.transcripts.remotes import as_repository, repository_of

from .options import day_option

DESCRIPTION = (
    "Read the reviews in Claude Code's and Codex's transcripts, with their exact cost, and store them here or send "
    "them to --url. With no folder it reads the agents' usual ones. Prompts, code and tool output never leave them."
)


def add_collect_options(parser: ArgumentParser) -> None:
    for flag, agent in ("--claude", "Claude Code"), ("--codex", "Codex"):
        about = f"{agent}'s home folder, a folder of its transcripts or saved outputs, or one file; may be repeated"
        parser.add_argument(flag, metavar="DIR", action="append", type=_path, default=[], help=about)
    parser.add_argument("--since", metavar="DATE", type=day_option, help="leave out what is before this day, in UTC")
    parser.add_argument("--repo", metavar="R", type=_repository, help="owner/name, for reviews whose own is unknown")
    parser.add_argument("--zone", metavar="N", type=int, choices=range(4), help="0 to 3, for runs that have no zone")
    parser.add_argument("--branch", metavar="B", type=_branch, help="for saved outputs, which name none")
    parser.add_argument("--pr", metavar="N", type=_pull_request, help="for saved outputs, which name none")
    parser.add_argument("--url", help="send them to this Dialboard, with the token in DIALBOARD_TOKEN")
    parser.add_argument("--no-titles", action="store_true", help="leave out findings' titles and places")
    parser.add_argument("--dry-run", action="store_true", help="print the documents, one a line, and keep nothing")


def _path(text: str) -> Path:
    if not text.strip():
        raise ArgumentTypeError("expected a folder or a file")
    return Path(text).expanduser().absolute()


def _repository(text: str) -> str:
    repo = repository_of(text) or as_repository(text.strip().removeprefix("github.com/").rstrip("/"))
    if not repo:
        raise ArgumentTypeError("expected a repository such as owner/name")
    return repo


def _branch(text: str) -> str:
    if not 0 < len(text) <= 200 or not text.isprintable() or " " in text or ":" in text:
        raise ArgumentTypeError("expected a branch's name")
    return text


def _pull_request(text: str) -> int:
    number = text.removeprefix("#")
    if not (number.isdecimal() and 0 < int(number) < 10**9):
        raise ArgumentTypeError("expected a pull request's number")
    return int(number)
