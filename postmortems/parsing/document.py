"""A whole document to a record."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import webencodings

from . import address, prose, table, tree, values
from .block import read_acceptance, read_dials, read_judgment
from .errors import MAX_BYTES, NoAddressError, NoRepositoryError, NotARecordError, TooLargeError, UnreadableError
from .layout import Layout, read_layout
from .notes import Notes, quote
from .record import Address, Record, Thread
from .reviews import read_defects, read_reviews
from .schema import DIAL_KEYS, KEYS
from .spending import read_agents, read_tokens
from .tree import Tree, flatten, printable
from .vocabulary import DocumentKind
from .zeros import lanes_caveat

_DIAL_KEY = re.compile(rf"""(?im)(?:^|[{{,])[ \t]{{0,20}}["'`*]{{0,2}}(?:{"|".join(DIAL_KEYS)})["'`*]{{0,2}} ?:""")
_OPENS_AS_DATA = re.compile(
    r"""(?:[ \t]*(?:#.*|//.*|---|%.*)?\n)*+[ \t]*(?:([{\[])(?![^\n\]]*\]\()|["']?[\w-]+["']? ?:\s)"""
)
_PLACEHOLDER = re.compile(r"(?<!\w)<[^<>\d][^<>]{0,80}>|<\d ?[-–|.][^<>]{0,40}>|\b0 ?\| ?1\b|\{\{[^{}:]{1,40}\}\}")
_JUDGMENT = r"judge?ment(?!_calls?)"
_ACCEPTANCE = r"acceptance(?:_(?:status|state|outcome|result|verdict|decision|record|by_.*))?$"
_PARAGRAPHS = 100


def decode(data: bytes) -> str:
    """UTF-8, or whatever a byte order mark says."""
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnreadableError("the text is not UTF-8; save it as UTF-8", line) from None
    return text


def read_document(data: bytes, repo: str | None = None, thread: Thread | None = None) -> Record:
    """`repo` and `thread` stand in for what the document does not name itself."""
    if len(data) > MAX_BYTES:
        raise TooLargeError
    text = decode(data)
    if not text.strip():
        raise NotARecordError("it is empty")
    layout, notes = read_layout(text), Notes()
    if any(section.is_named("proposal_verdicts") for section in layout.sections[:2]) or re.match(
        r"(?i)\W*proposal verdicts", text[:100]
    ):
        raise NotARecordError("it is a “Proposal verdicts” comment, not a record of a run")
    front = _mapping(tree.load(layout.front_matter.text, layout.front_matter.line)) if layout.front_matter else {}
    stated = notes.known("", front, *KEYS)
    kind = _kind(layout, stated)
    block = notes.known("", _find_block(notes, layout, announced=kind is not None), *KEYS)
    if not (kind or block) and ("type" in stated or any(section.paragraphs for section in layout.sections)):
        raise NotARecordError(_why_not(text))
    _compare(notes, stated, block)
    stated |= {key: value for key, value in block.items() if key not in stated or not values.is_unknown(flatten(value))}
    has_dials = not DIAL_KEYS.isdisjoint([*stated, *notes.extra])
    if not (kind or has_dials or (block and ("pr" in stated or "item" in stated))):
        raise NotARecordError(_why_not(text))
    if _is_template(stated):
        raise NotARecordError("it is the unfilled template")
    if not has_dials:
        notes.warn("There is no dial block, so the dials are unknown.")

    where, names_repo, took_thread = _address(notes, layout, stated, repo, thread or Thread())
    reviews = read_reviews(notes, stated.get("reviews"), lanes_caveat(stated))
    read_dials(notes, stated, {review.lane for review in reviews if review.lane})
    read_defects(notes, stated.get("defects"))
    read_tokens(notes, stated.get("tokens"), stated.get("spend_ratio"))
    agents = read_agents(notes, stated.get("agents"))
    read_judgment(notes, stated.get("judgment"))
    if "judgment.verdict" not in notes.facts:
        read_judgment(notes, _judgment(layout))
    read_acceptance(notes, stated.get("acceptance") or _acceptance(layout))
    if "anchor" in stated:
        notes.extra["anchor"] = stated["anchor"]
    return Record(
        address=where,
        names_repo=names_repo,
        took_thread=took_thread,
        kind=_kind(layout, stated) or DocumentKind.POSTMORTEM,
        has_dials=has_dials,
        facts=notes.facts,
        reviews=reviews,
        agents=agents,
        extra=notes.extra,
        warnings=notes.warnings,
    )


def _mapping(found: Tree) -> dict[str, Tree]:
    if not isinstance(found, dict):
        return {}
    wrapped = [key for key in found if values.key(key) == "dial_record"]
    return {key: value for key, value in found.items() if key not in wrapped} | (
        _mapping(found[wrapped[0]]) if wrapped else {}
    )


def _compare(notes: Notes, front: dict[str, Tree], block: dict[str, Tree]) -> None:
    for key, reader in (("pr", lambda text: address.pull_request(text)[1]), ("zone", values.zone)):
        one, other = (flatten(source.get(key, "")) for source in (front, block))
        with suppress(ValueError):
            if reader(one) != reader(other):
                notes.warn(
                    f"{key} is {quote(one)} in the front matter, but {quote(other)} in the block, which was used."
                )


def _kind(layout: Layout, stated: dict[str, Tree]) -> DocumentKind | None:
    written = values.key(flatten(stated.get("type", ""))).replace("_", "")
    if written.startswith(("postmortem", "wrapup")):
        return DocumentKind.POSTMORTEM if written.startswith("postmortem") else DocumentKind.WRAP_UP
    if title := layout.title:
        return DocumentKind.POSTMORTEM if title[1] else DocumentKind.WRAP_UP
    return None


def _find_block(notes: Notes, layout: Layout, announced: bool) -> dict[str, Tree]:
    fences = [fence for section in layout.under("dial_record") for fence in section.fences]
    if len(layout.sections) == 1 and not layout.sections[0].paragraphs:
        fences = layout.sections[0].fences
    candidates = [fence for fence in fences if _DIAL_KEY.search(fence.text)]
    filled = [fence for fence in candidates if len(_PLACEHOLDER.findall(fence.text)) < 3]
    if len(filled) > 1:
        notes.warn(f"There are {len(filled)} dial blocks. Only the first, on line {filled[0].line}, was read.")
    if candidates:
        fence = (filled or candidates)[0]
        return _load_block(fence.text, fence.line)
    if rows := layout.table_rows():
        return table.as_block(notes, rows)
    opening = _OPENS_AS_DATA.match(layout.body)
    if (
        opening
        and "\n```" not in layout.body
        and (opening[1] or _DIAL_KEY.search(layout.body) or _names_a_run(layout, announced))
    ):
        return _load_block(layout.body.rstrip().lstrip("\t"), 1)
    return _load_block(fences[0].text, fences[0].line) if fences and re.match(r"\s*[\w-]+: ", fences[0].text) else {}


def _names_a_run(layout: Layout, announced: bool) -> bool:
    return not announced and bool(re.search(r"(?im)^(?:pr|item): ", layout.body))


def _load_block(text: str, line: int) -> dict[str, Tree]:
    try:
        found = tree.load(text, line)
    except UnreadableError:
        if len(_PLACEHOLDER.findall(text)) >= 3:
            raise NotARecordError("it is the unfilled template") from None
        raise
    if isinstance(found, str):
        raise UnreadableError("write each dial as `key: value`, with a space after the colon", line)
    if not isinstance(found, dict):
        raise UnreadableError("a dial block is a set of keys and values for one run; post one run at a time", line)
    return _mapping(found)


def _is_template(stated: dict[str, Tree]) -> bool:
    """Its dials are placeholders, or it has no dials and its item is one."""
    deciding = stated.keys() & {"zone", "lanes"} or stated.keys() & {"item", "pr"}
    texts = [flatten(stated[key]) for key in deciding]
    return bool(texts) and all(("|" in text or _PLACEHOLDER.match(text)) and "://" not in text for text in texts)


def _why_not(text: str) -> str:
    if "\0" in text:
        return "it has NUL bytes, so it is not UTF-8 text; save it as UTF-8"
    if re.search(r"(?im)^ {0,3}>.{0,20}dial record", text):
        return "its dial block is inside a quotation, so it is a reply, not a record"
    if "\n" not in text.strip() and re.search(r"(?i)dial record|zone:", text):
        return "it is all on one line. With curl, use --data-binary: -d drops the line breaks"
    return "it is not a postmortem, a wrap-up or a dial block"


def _address(
    notes: Notes, layout: Layout, stated: dict[str, Tree], fallback: str | None, thread: Thread
) -> tuple[Address, bool, bool]:
    def given(text: Tree | None) -> Tree | None:
        return None if isinstance(text, str) and (values.is_nothing(text) or values.is_unknown(text)) else text

    def line(label: str) -> Tree | None:
        return given(tree.scalar(re.split(r"[\n·•]", next(layout.labelled(label), ""), maxsplit=1)[0]))

    written = given(stated.get("pr")) or line("pr|pull request")
    pr_repo, pr = notes.read("pr", written, address.pull_request) or (None, None)
    repo = notes.read("repo", stated.get("repo"), address.repository)
    if repo and pr_repo and repo != pr_repo:
        notes.warn(f"repo is {repo}, but the pull request is in {pr_repo}, which was used.")
    title = layout.title
    in_title = given(address.item_in_title(title[2] or title[3] or "")) if title else None
    written = given(stated.get("item")) or line("(?:work )?item") or in_title
    item = notes.read("item", written, address.item)
    if item and written:
        notes.state("item", flatten(written)[:200])
    own, named = pr_repo or repo, (pr, item)
    if thread.pr and not pr and own in (None, fallback):
        pr = thread.pr
    if thread.item and not (pr or item):
        item = address.item(thread.item)
        notes.state("item", thread.item)
    if not (pr or item):
        raise NoAddressError
    if not (found := own or fallback):
        raise NoRepositoryError
    label = notes.read("run", given(stated.get("run")), values.label)
    return Address(repo=found, pr=pr, item=item or "", label=label or ""), bool(own), (pr, item) != named


def _said(layout: Layout, heading: str, label: str) -> Iterator[str]:
    """What stands under such a heading, or after such a label."""
    for section in layout.under(heading):
        if "criteri" not in section.name:
            rest = re.split(r"[:—–]| - ", section.heading, maxsplit=1)[1:]
            yield from filter(None, map(printable, [*rest, *section.paragraphs]))
    yield from map(printable, layout.labelled(label))


def _judgment(layout: Layout) -> str | None:
    nearby = (printable(text) for section in layout.under("dial_record") for text in section.paragraphs)
    for source in (_said(layout, _JUDGMENT, "judge?ment"), nearby):
        for text in islice(source, _PARAGRAPHS):
            with suppress(ValueError):
                if not text.startswith(("|", "`<", "<")) and prose.verdict(text[:2000]):
                    return text.replace("**", "")
    return None


def _acceptance(layout: Layout) -> str | None:
    """The first paragraph that gives an outcome, else the first of all, for the warning to quote."""
    said = list(islice(_said(layout, _ACCEPTANCE, "acceptance"), _PARAGRAPHS))
    for text in said:
        with suppress(ValueError):
            prose.acceptance(text[:2000])
            return text
    return said[0] if said else None
