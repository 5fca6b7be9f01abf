"""The `| Dial | Value |` form, rewritten as the block that it stands for."""

import re
from contextlib import suppress

from . import amounts, caveats, fields, markdown, names, remarks, values
from .errors import MAX_ROWS, UnreadableError
from .notes import Notes, quote, says_nothing
from .schema import KEYS
from .table_cells import findings_cell, passes_cell, verifiers_cell
from .token_classes import TOTAL, is_class, label_of
from .tree import Tree, scalar
from .verifiers import counted_by
from .vocabulary import PLAN, POST_PR, STARTER_LOOPS, STARTER_VERIFIERS, USUAL_LANES, Loop, Verifier, WarningKind

_STARTER_LOOPS = {PLAN: re.compile(r"^plan|_plan$"), POST_PR: re.compile(r"post_?(?:pr|impl)|^code_review")}
_OTHER_LOOP = re.compile(r"(?!review_)(\w+?)(?:_(?:review|loop))*_(?:passes|must_?fix(?:es)?)(?:_\w+)?")
_FINDINGS = re.compile(r"must_?fix|finding")
_TOKENS = re.compile(r"(?:^|_)(?:tokens|token_(?:usage|spend|count|total))(?:_|$)")
_NOTES_COLUMN = re.compile(r"(?i)note|comment|remark|status|detail|result|outcome")
_HOLDS_AN_ANSWER = re.compile(r"must_?fix|finding|verifier|passes|^qa|^front_?end")
_ROWS = {
    "effective_zone": re.compile(r"effective_zone"),
    "zone": re.compile(r"(?:item_)?zone"),
    "lanes": re.compile(r"(?:review(?:er)?_)?lanes?$"),
    "qa_findings": re.compile(r"qa.*(?:must_?fix|finding)"),
    "frontend_findings": re.compile(r"front_?end.*(?:must_?fix|finding)"),
    "active_time": re.compile(r"(?:active|working)(?:_time|_wall_?clock)?$|(?:time|wall_?clock)_active"),
    "idle_time": re.compile(r"(?:idle|wait|waiting)(?:_time)?$|(?:time|wall_?clock)_idle"),
    "cost_usd": re.compile(r"(?:total_|run_)?cost_(?:in_)?usd$"),
    "cost": re.compile(r"(?:total_|run_)?cost$"),
    "wall_clock": re.compile(r"wall_?clock|duration"),
    "pr_size": re.compile(r"(?:pr|diff)_size"),
    "surfaces": re.compile(r"(?:touched_)?surfaces?(?:_touched)?$"),
    "deviations": re.compile(r"deviation"),
}
_NO_SOURCE = re.compile(r"(?:^|_)(?:per|ratio|budget|limit|cap)(?:_|$)")


def as_block(notes: Notes, table: str) -> dict[str, Tree]:
    rows = _distinct_rows(table)
    block = _TableBlock(_other_loops(rows))
    for name, (written, value) in rows.items():
        block.add(name, written, value)
    return block.as_tree(notes)


def _distinct_rows(table: str) -> dict[str, tuple[str, str]]:
    """Each row's name as written and its value, by that name as a key."""
    rows: dict[str, tuple[str, str]] = {}
    header, *body = markdown.table(table) or [[]]
    for cells in body:
        if len(cells) < 2:
            continue
        written = scalar(cells[0])
        value = scalar(cells[1])
        if _HOLDS_AN_ANSWER.search(values.key(written)):
            value += "".join(f" ({remark})" for remark in _remarks_in(header, cells))
        _, first_value = rows.setdefault(values.key(written), (written, value))
        if first_value != value:
            raise UnreadableError(f"the dial table has two rows named {quote(written)}; keep one of them")
        if len(rows) > MAX_ROWS:
            raise UnreadableError(f"the dial table has over {MAX_ROWS} rows")
    return rows


def _remarks_in(header: list[str], cells: list[str]) -> list[str]:
    """What a row says beyond its name and value: a column of notes, and a failure wherever it is named."""
    found = [caveat.text for caveat in caveats.in_key(cells[0]) if remarks.says_failed(caveat.text)]
    for heading, cell in list(zip(header, cells, strict=False))[2:]:
        remark = scalar(cell).replace("(", "").replace(")", "")
        if not says_nothing(remark) and (_NOTES_COLUMN.search(heading) or remarks.says_failed(remark)):
            found.append(remark)
    return found


def _other_loops(rows: dict[str, tuple[str, str]]) -> list[Loop]:
    """The loops that a row such as `security passes` or `security Must Fixes` names."""
    loops = []
    for name in rows:
        match = _OTHER_LOOP.fullmatch(name[:100])
        if match and not _verifier_named(match[1]):
            with suppress(ValueError):
                loops.append(names.loop(match[1]))
    return loops


def _verifier_named(name: str) -> Verifier | None:
    """The verifier of a row such as `QA pass` or `a11y verifier`."""
    with suppress(ValueError):
        verifier = names.verifier(name.removesuffix("_verifier"))
        if verifier in STARTER_VERIFIERS or name.endswith("_verifier"):
            return verifier
    return None


class _TableBlock:
    """Gathers a table's rows under the block's keys. A row that fits none is kept under its own name."""

    def __init__(self, other_loops: list[Loop]) -> None:
        self._other_loops = other_loops
        self._block: dict[str, Tree] = {}
        self._passes: dict[str, Tree] = {}
        self._lanes: dict[str, Tree] = {}
        self._verifiers: dict[str, Tree] = {}
        self._tokens: dict[str, str] = {}
        self._findings: dict[tuple[Loop, str], tuple[str, str]] = {}

    def add(self, name: str, written: str, value: str) -> None:
        is_placed = (
            self._add_to_loop(name, written, value)
            or self._add_dial(name, value)
            or self._add_tokens(name, written, value)
            or self._add_verifier(name, value)
        )
        if is_placed:
            return
        is_a_key = name in KEYS or counted_by(name)
        self._block[name if is_a_key and name not in self._block else f"{written} (row)"] = value

    def as_tree(self, notes: Notes) -> dict[str, Tree]:
        for name in self._block:
            if name.endswith("(row)") and re.search(r"(?i)must.?fix", name):
                notes.warn(WarningKind.NOT_READ, f"{name} names no loop, so it is kept but not counted.")
        if self._lanes:
            self._block["lanes"] = dict.fromkeys(STARTER_LOOPS, self._block.get("lanes", "")) | self._lanes
        reviews: list[Tree] = []
        for (loop, lane), (written, value) in self._findings.items():
            reviews += findings_cell(notes, loop, lane, written, value, self._passes.get(loop))
        gathered: dict[str, Tree] = {
            "passes": self._passes,
            "verifiers": self._verifiers,
            "reviews": reviews,
            "tokens": self._token_tree(),
        }
        return self._block | {key: tree for key, tree in gathered.items() if tree}

    def _loop_of(self, name: str) -> Loop | None:
        for loop, pattern in _STARTER_LOOPS.items():
            if pattern.search(name):
                return loop
        return next((loop for loop in self._other_loops if name.startswith(f"{loop}_")), None)

    def _add_to_loop(self, name: str, written: str, value: str) -> bool:
        loop = self._loop_of(name)
        if loop is None:
            return False
        lane = next((lane for lane in USUAL_LANES if lane in name), "")
        if _FINDINGS.search(name) and (loop, lane) not in self._findings:
            self._findings[loop, lane] = written, value
        elif "lane" in name and loop not in self._lanes:
            self._lanes[loop] = value
        elif "pass" in name and loop not in self._passes:
            self._passes[loop] = passes_cell(value)
        else:
            return False
        return True

    def _add_dial(self, name: str, value: str) -> bool:
        key = next((key for key, pattern in _ROWS.items() if pattern.match(name)), None)
        if key is None or key in self._block:
            return False
        self._block[key] = value
        return True

    def _add_tokens(self, name: str, written: str, value: str) -> bool:
        if not _TOKENS.search(name) or _NO_SOURCE.search(name) or self._loop_of(name):
            return False
        source = label_of(re.sub(r"(?i)\bby (?:source|lane)\b", "", written))
        if source in self._tokens:
            return False
        self._tokens[source] = value
        return True

    def _add_verifier(self, name: str, value: str) -> bool:
        if verifier := _verifier_named(name):
            self._verifiers[verifier] = value
        elif name.startswith("verifier"):
            self._verifiers = verifiers_cell(value) | self._verifiers
        else:
            return False
        return True

    def _token_tree(self) -> Tree:
        """The rows of tokens. Where each source has its own and none gives the total, that is their sum."""
        if self._tokens.keys() == {TOTAL}:
            return self._tokens[TOTAL]
        tree: dict[str, Tree] = dict(self._tokens)
        if len(self._tokens) > 1 and TOTAL not in self._tokens and not any(map(is_class, self._tokens)):
            total = amounts.add([amounts.amount_or_none(text) for text in self._tokens.values()])
            tree[TOTAL] = fields.show("tokens", total)
        return tree
