"""A finding's title and place, which are all that leaves a transcript of its text."""

import re

from .sessions import FindingTitle

MAX_TITLE = 120
MAX_PLACE = 200

_LABELS = r"(?:critical|blocker|blocking|must[ -]?fix|high|p[0-3]|mf[ -]?\d+|(?:issue|finding|bug) ?#?\d+|severity)"
_LEADING_MARKS = re.compile(
    rf"(?:[\s#>*_+•-]|\d+[.)]|[^\w\s`\[(/.~]|[\[(]{_LABELS}[\])]|{_LABELS}(?=\s*(?:\*\*|[:—–]|- ))|(?:mf[ -]?\d+)\b)*+",
    re.IGNORECASE,
)
_END_OF_TITLE = re.compile(r"\*\*|__|\s[—–-]{1,2}\s|:\s|[.!?](?:\s|$)|;\s")
_MARKDOWN_LINK = re.compile(r"\[[^\]]{0,200}\]\(([^)\s]{1,300})\)")
_PLACE = re.compile(r"(?<![\w/.\\-])((?:[A-Za-z]:)?[\w@~./\\-]{0,300}\w\.[A-Za-z]\w{0,9})(:\d+(?:-\d+)?)?(?![\w(])")
_ABSOLUTE_PATH = re.compile(r"(?<![\w.)/])(?:[A-Za-z]:|~)?(?:[/\\][\w@.+-]+){2,}")
_CODE = re.compile(r"`([^`]*)`")
_PLAIN_NAME = re.compile(r"[\w@~./\\:=-]{1,200}(?:\(\))?")
_FILE_NAME = re.compile(r"[\w@~./ +()\[\]$-]{1,300}")
_ADDRESS = re.compile(r"(?<![\w+.-])(?:[\w+.-]{1,30}://|[\w+.:-]{1,100}@\w)[^\s`]*")
_QUOTED = re.compile(r"\"[^\"]*\"?|“[^”]*”?|(?<!\w)'[^']*'?")
_ASSIGNED = re.compile(r"(?<=\w)( ?= ?)[^\s=]+")
_LONG_WORD = re.compile(r"(?<![\w+/=.-])(?=[\w+=-]*\d)[\w+=-]{16,}")


def relative_path(path: str, folder: str) -> str | None:
    """Return a path as the repository has it, or None if it lies outside the working folder."""
    path = path.replace("\\", "/")
    prefix = folder.replace("\\", "/").rstrip("/") + "/"
    if folder and path.startswith(prefix):
        path = path.removeprefix(prefix)
    if re.match(r"/|~|[A-Za-z]:", path) or ".." in path.split("/"):
        return None
    return path.removeprefix("./")


def place_of(path: str, lines: str, folder: str) -> str:
    """Return a relative place. Of a path outside the working folder, only the file's name is kept.

    It is empty if what stands for the path is none.
    """
    relative = relative_path(path, folder) or re.split(r"[/\\]", path)[-1]
    if not _FILE_NAME.fullmatch(relative) or relative.count(" ") > 2:
        return ""
    return f"{relative}{lines}"[:MAX_PLACE]


def named_finding(line: str, folder: str) -> FindingTitle:
    """Return the title and place in the first line of a finding. What follows the title is its body, and is dropped."""
    line = _MARKDOWN_LINK.sub(r"`\1`", line[:1000])
    line = _ADDRESS.sub("…", line)
    place = _place_in(line, folder)
    parts = _END_OF_TITLE.split(_without_leading_marks(line))
    title = clean_title(parts[0], folder)
    if place and title in (place, "") and len(parts) > 1:  # It begins with its place.
        title = clean_title(_without_leading_marks(next(filter(str.strip, parts[1:]), "")), folder)
    if place:
        title = title.partition(f" ({place}")[0].removesuffix(f" in {place}")
    return FindingTitle(title, place)


def clean_title(title: str, folder: str) -> str:
    """Return one short line with no absolute path, address, quotation or value, and no code beyond a name."""
    title = _without_leading_marks(title.strip().partition("\n")[0][:1000])
    title = _CODE.sub(lambda code: code[1] if _PLAIN_NAME.fullmatch(code[1]) else "…", title)
    title = title.partition("`")[0]
    title = _ADDRESS.sub("…", title)
    title = _QUOTED.sub("…", title)
    title = _ASSIGNED.sub(r"\1…", title)
    title = _ABSOLUTE_PATH.sub(lambda path: place_of(path[0], "", folder), title)
    title = _LONG_WORD.sub("…", title)
    return " ".join(title.split())[:MAX_TITLE]


def _without_leading_marks(text: str) -> str:
    marks = _LEADING_MARKS.match(text)
    return text[marks.end() :] if marks else text


def _place_in(line: str, folder: str) -> str:
    """Return the first file that is named with a line number or a folder. `a.b` alone may be any name in the code."""
    for path, lines in _PLACE.findall(line):
        is_url = path.startswith("//") or "://" in path
        if (lines or "/" in path) and not is_url:
            return place_of(path, lines, folder)
    return ""
