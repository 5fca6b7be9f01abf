"""Undo what Linear's editor does to a comment.

Linear keeps a comment as its editor's document, and writes `body` out from that. Code comes back as it went in. In the
rest, addresses become links, punctuation is escaped, bullets become `*`, indentation and HTML comments are dropped,
and front matter is taken for a rule followed by a heading.
"""

import re

from postmortems.parsing.schema import DIAL_KEYS, KEYS

LOST_INDENTATION = "@ Linear dropped the indentation below. Put it back, and delete this line."
"""No line of YAML can start with `@`, so the document waits in the inbox, which points the lead at this line."""

FENCE = re.compile(r" *(`{3,}|~{3,})([^`]*)")
_KEY = "(?:" + "|".join(KEYS) + ")"
_DIAL_IN_ANY_CASE = "(?i:" + "|".join(DIAL_KEYS) + ")"
TOP_LEVEL_LINE = re.compile(rf"(?!plan:(?! *[a-z]\w* *(?:#|$)))(?:{_KEY}|{_DIAL_IN_ANY_CASE}):(?:\s|$)")
"""A line that stands at a block's left edge. `plan` is also a loop, so it counts only with a plan's id."""
_CODE_SPAN = re.compile(r"(?<!\\)(`[^`\n]{1,500}`)")
_BULLET = re.compile(r"^( *)\* ")
_HARD_BREAK = re.compile(r"(?<!\\)\\$")
# A pipe stays escaped, or it would split a table's cell, and so does a backtick, or it would open code.
_ESCAPE = re.compile(r"\\([!-/:-@\[-_{}~])")
_LINK = re.compile(r"\[([^\[\]\n]{1,500})\]\((?:<([^<>\n]{1,2000})>|([^()\s]{1,2000}))\)")
_AUTOLINK = re.compile(r"<(https?://[^<>\s]{1,2000})>")

_FRONT_MATTER_START = re.compile(rf"(?m)^(?:---|\*\*\*|___)\n+(?=(?:## )?{_KEY}:|## [a-z_]+: )")
_FENCED_FRONT_MATTER = re.compile(r"\A```ya?ml\n((?:[\w -].*\n){1,100}?)```\n+(?=# )")
_RULE = re.compile(r"---|\*\*\*|___")
_YAML_BLOCK = re.compile(r"[\w-]+:(?:\s|$)|- ")
_FLOW_TOKEN = re.compile(r""""[^"]*"|(?<!\w)'[^']*'|[\[\](){}]| (?=[A-Za-z_][\w-]*:(?: |$))""")
_BARE_BLOCK = re.compile(rf"{_KEY}:\s")
# These keys can have others under them, and which those are is told by indentation alone.
_OPENS_A_MAPPING = re.compile(
    r"(?:\w*lanes|passes|findings\w*|reviews|defects|verifiers|pr_size|tokens|agents|judgment): *(?:#.*)?"
)


def as_written(body: str) -> str:
    """Return a comment's Markdown as near as can be to how its author wrote it."""
    text = _without_inline_changes(body)
    text = _with_front_matter(text)
    if _BARE_BLOCK.match(text) and "```" not in text:
        return _with_bare_block(text)
    return text


def _without_inline_changes(body: str) -> str:
    lines = []
    open_fence = ""
    for line in body.split("\n"):
        is_prose = not open_fence and not FENCE.fullmatch(line)
        lines.append(_line_as_written(line) if is_prose else line)
        open_fence = fence_open_after(line, open_fence)
    return "\n".join(lines)


def fence_open_after(line: str, open_fence: str) -> str:
    """Return the fence of the code block that is open after this line, or an empty string."""
    fence = FENCE.fullmatch(line)
    if not fence:
        return open_fence
    if not open_fence:
        return fence[1]
    closes = fence[1].startswith(open_fence) and not fence[2].strip()
    return "" if closes else open_fence


def _line_as_written(line: str) -> str:
    line = _BULLET.sub(r"\1- ", line)
    line = _HARD_BREAK.sub("", line)
    # Splitting on a group leaves the prose at the even places, and the code at the odd ones.
    spans = _CODE_SPAN.split(line)
    spans[::2] = [_prose_as_written(prose) for prose in spans[::2]]
    return "".join(spans)


def _prose_as_written(prose: str) -> str:
    prose = _LINK.sub(_link_as_written, _ESCAPE.sub(r"\1", prose))
    return _AUTOLINK.sub(r"\1", prose)


def _link_as_written(link: re.Match[str]) -> str:
    """Return the bare text of a link that Linear made from an address or an issue's id. Any other stays a link."""
    label = link[1]
    target = link[2] or link[3]
    is_address = target in (label, f"http://{label}", f"https://{label}", f"mailto:{label}")
    is_issue = target.startswith("https://linear.app/") and f"/issue/{label}/" in f"{target}/"
    return label if is_address or is_issue else f"[{label}]({target})"


def _with_front_matter(text: str) -> str:
    """Return the text with its front matter between two rules again, and a key on each line."""
    fenced = _FENCED_FRONT_MATTER.match(text)
    if fenced and re.search(r"(?m)^type:", fenced[1]) and not fenced[1].startswith("---"):
        return f"---\n{fenced[1]}---\n\n{text[fenced.end() :]}"
    start = _FRONT_MATTER_START.search(text)
    if not start or re.search(r"(?im)^(?:#+ dial|```)", text[: start.start()]):
        return text
    lines: list[str] = []
    blocks = text[start.end() :].split("\n\n")
    for place, block in enumerate(blocks):
        # The closing rule either stands alone, or has turned the paragraph above it into a heading.
        is_heading = block.startswith("## ")
        if _RULE.fullmatch(block):
            return _assembled(text[: start.start()], lines, blocks[place + 1 :])
        block = block.removeprefix("## ")
        if not _YAML_BLOCK.match(block):
            break
        lines += yaml_lines(block)
        if is_heading:
            return _assembled(text[: start.start()], lines, blocks[place + 1 :])
    return text


def _assembled(before: str, front_matter: list[str], blocks_after: list[str]) -> str:
    between_rules = "\n".join(["---", *with_lost_indentation_marked(front_matter), "---"])
    return before + "\n\n".join([between_rules, *blocks_after])


def _with_bare_block(text: str) -> str:
    """Return a dial block that was written with no fence around it, and so was taken for prose."""
    return "\n".join(with_lost_indentation_marked(yaml_lines(text)))


def yaml_lines(paragraph: str) -> list[str]:
    """Return the lines of some YAML that was taken for a paragraph. If they were joined, each key starts one again."""
    if "\n" in paragraph:
        return paragraph.split("\n")
    lines = []
    depth = 0
    line_start = 0
    for token in _FLOW_TOKEN.finditer(paragraph):
        if token[0] in ("[", "{", "("):
            depth += 1
        elif token[0] in ("]", "}", ")"):
            depth -= 1
        elif token[0] == " " and depth == 0:
            lines.append(paragraph[line_start : token.start()])
            line_start = token.end()
    lines.append(paragraph[line_start:])
    return lines


def with_lost_indentation_marked(lines: list[str]) -> list[str]:
    """Return the lines, with a note before the first one that was indented, since nobody can tell how far."""
    for place in range(1, len(lines)):
        line = lines[place]
        is_inner_key = re.match(r"[\w-]+:", line) and not TOP_LEVEL_LINE.match(line)
        if is_inner_key and _OPENS_A_MAPPING.fullmatch(lines[place - 1]):
            return [*lines[:place], LOST_INDENTATION, *lines[place:]]
    return lines
