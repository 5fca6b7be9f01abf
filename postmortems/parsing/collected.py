"""The two JSON documents that `dialboard collect` writes: measured reviews, and sums of spending.

A program writes them, so they are read strictly, and their titles are kept as they are.
"""

import json
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from . import address, money, names, times, values
from .bot_reviews import Moment
from .errors import MAX_LANES, MAX_LOOPS, MAX_ROWS, UnreadableError, check_names
from .record import NamedFinding, Review, Spender, SpendingSum, Usage
from .tree import printable
from .vocabulary import POST_PR, DocumentKind

MAX_SUMS = 2_000
MAX_NAMED_FINDINGS = 200
MAX_SAME_AS = 100
MAX_IDS = 5_000
LONGEST_TITLE = 300

Model = TypeVar("Model", bound=BaseModel)
Value = TypeVar("Value")


_Id: TypeAlias = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:-]{1,64}$")]
_Whole: TypeAlias = Annotated[int, Field(ge=0, le=values.MAX_AMOUNT)]
_Dollars: TypeAlias = Annotated[float, Field(ge=0, le=money.MAX_DOLLARS, allow_inf_nan=False)]


class _Classes(BaseModel):
    input: _Whole | None = None
    output: _Whole | None = None
    cache_read: _Whole | None = None
    cache_write: _Whole | None = None


class _Spending(BaseModel):
    tokens: _Classes | None = None
    tokens_lower_bound: bool = False
    list_usd: _Dollars | None = None
    list_lower_bound: bool = False
    cost_usd: _Dollars | None = None


class _FindingRow(BaseModel):
    title: str | None = None
    place: str | None = None


class _MeasuredRow(_Spending):
    id: _Id
    same_as: list[_Id] = Field([], max_length=MAX_SAME_AS)
    loop: Annotated[str, AfterValidator(names.loop)] = POST_PR
    lane: Annotated[str, AfterValidator(values.label)]
    role: str | None = None
    started_at: Moment | None = None
    wall_clock: str | None = None
    commit: str | None = Field(None, pattern=r"^[0-9a-fA-F]{7,64}$")
    model: str | Annotated[list[str], Field(max_length=MAX_LANES)] | None = None
    effort: str | None = None
    status: Literal["ok", "failed"] | None = None
    found: int | None = Field(None, ge=0, le=values.MAX_COUNT)
    findings: list[_FindingRow] = Field([], max_length=MAX_NAMED_FINDINGS)


class _SumRow(BaseModel):
    id: _Id
    at: Moment
    repo: Annotated[str, AfterValidator(address.repository)] | None = None
    lane: str | None = None
    model: str | None = None
    requests: _Whole
    in_runs: _Whole = 0
    other: _Spending | None = None
    review: _Spending | None = None


def as_collected(text: str) -> dict[str, Any] | None:
    """Return the keys of a JSON document of sums, bots' reviews, or reviews with an id and no pass. Else None."""
    if not text.lstrip().startswith("{") or not ('"spending"' in text or '"measurement"' in text):
        return None
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return None
    kind = document.get("type")
    is_measured = lists_measured_reviews(document) or document.get("bot_reviews") is not None
    if kind == DocumentKind.SPENDING or (kind == DocumentKind.MEASUREMENT and is_measured):
        return {key: value for key, value in document.items() if value is not None}
    return None


def lists_measured_reviews(document: dict[str, Any]) -> bool:
    rows = document.get("reviews")
    if not isinstance(rows, list):
        return False
    return any(isinstance(row, dict) and "id" in row and "pass" not in row for row in rows)


def read_measured_reviews(rows: object) -> list[Review]:
    """Return the reviews, each with the pass 0, since only their run can number them."""
    reviews = [_review(row) for row in checked_rows("reviews", rows, _MeasuredRow, MAX_ROWS)]
    check_names("ids of reviews", sum(len(review.ids) for review in reviews), MAX_IDS)
    check_names("lanes", len({review.lane for review in reviews}), MAX_LANES)
    check_names("loops", len({review.loop for review in reviews}), MAX_LOOPS)
    return reviews


def read_sums(rows: object) -> list[SpendingSum]:
    return [_sum(row) for row in checked_rows("sums", rows, _SumRow, MAX_SUMS)]


def checked_rows(key: str, rows: object, model: type[Model], limit: int) -> list[Model]:
    """Return the rows, or raise UnreadableError with the place of the first fault."""
    if not isinstance(rows, list):
        raise UnreadableError(f"`{key}` must be a list")
    if len(rows) > limit:
        raise UnreadableError(f"{key} has {len(rows):,} entries; the limit is {limit:,}")
    checked = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise UnreadableError(f"{key}[{number}] must have keys and values")
        try:
            checked.append(model.model_validate({name: value for name, value in row.items() if value is not None}))
        except ValidationError as error:
            raise UnreadableError(_first_fault(f"{key}[{number}]", error)) from None
    return checked


def _first_fault(path: str, error: ValidationError) -> str:
    fault = error.errors()[0]
    for step in fault["loc"]:
        path += f"[{step + 1}]" if isinstance(step, int) else f".{step}"
    if fault["type"] == "model_type":
        return f"{path} must have keys and values"
    return f"{path}: {fault['msg'].replace('Value error, ', 'Expected ')}"


def _review(row: _MeasuredRow) -> Review:
    models = _models(row.model)
    return Review(
        **_costs(row),
        lane=row.lane,
        role=_if_readable(values.name, row.role),
        model=models[0] if len(models) == 1 else None,
        models=models if len(models) > 1 else [],
        effort=_if_readable(values.name, row.effort),
        wall_clock_s=_if_readable(times.minutes, row.wall_clock),
        loop=row.loop,
        number=0,
        failed=row.status == "failed",
        found=row.found,
        id=row.id,
        same_as=sorted(set(row.same_as) - {row.id}),
        started_at=row.started_at,
        commit=row.commit.lower() if row.commit else None,
        findings=[NamedFinding(title=_line(named.title), place=_line(named.place)) for named in row.findings],
    )


def _sum(row: _SumRow) -> SpendingSum:
    return SpendingSum(
        id=row.id,
        at=row.at,
        repo=row.repo or "",
        lane=_if_readable(values.label, row.lane) or "",
        model=_if_readable(values.label, row.model) or "",
        requests=row.requests,
        in_runs=row.in_runs,
        other=Spender(**_costs(row.other)) if row.other else None,
        review=Spender(**_costs(row.review)) if row.review else None,
    )


def _costs(spending: _Spending) -> dict[str, Any]:
    """Return the fields of a review that hold its tokens and money."""
    usage = Usage(**dict(spending.tokens or _Classes()))
    counted = [number for number in (usage.input, usage.output, usage.cache_write) if number is not None]
    return {
        "tokens": sum(counted) if counted else None,
        "tokens_lower_bound": bool(counted) and (spending.tokens_lower_bound or not usage.complete),
        "usage": usage if counted else None,
        "cost_usd": spending.cost_usd,
        "list_usd": spending.list_usd,
        "list_lower_bound": spending.list_usd is not None and spending.list_lower_bound,
    }


def _models(written: str | list[str] | None) -> list[str]:
    listed = written if isinstance(written, list) else [written]
    models = [_if_readable(values.label, name) for name in listed]
    return list(dict.fromkeys(filter(None, models)))


def _if_readable(read: Callable[[str], Value], text: str | None) -> Value | None:
    """Return a value that a transcript gave, or None. An odd name must not cost a whole document."""
    if not text:
        return None
    try:
        return read(printable(text[:200]))
    except ValueError:
        return None


def _line(text: str | None) -> str | None:
    if text is None:
        return None
    return printable(text[:LONGEST_TITLE]) or None
