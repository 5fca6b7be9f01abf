"""What callers may send: read as a document's values are, and refused with what was expected."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from dialboard.rules.dials import ZONE, Value, dial
from dialboard.rules.floors import Surface, implied
from dialboard.rules.plans import Asker, PlanRequest, RequestedDeviation
from dialboard.rules.table import read_profile
from postmortems.parsing import address, values
from postmortems.parsing.surfaces import surface_name
from postmortems.parsing.tree import printable

from .open_dials import dial_to_cut, known_dial

MAX_PATHS = 10_000
MAX_DIALS = 30


def reading(read: Callable[[str], Any]) -> BeforeValidator:
    """Return a validator that gives text or a number to one of the readers of documents."""

    def convert(value: object) -> Any:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise ValueError("text or a number")
        return read(printable(str(value)[:500]))

    return BeforeValidator(convert)


def _reason(text: str) -> str:
    reason = printable(text)
    if not reason:
        raise ValueError("a reason")
    return reason


def _dial_name(text: str) -> str:
    return known_dial(text).name


def _name_of_dial_to_cut(text: str) -> str:
    return dial_to_cut(text).name


def _dial_or_zone(text: str) -> str:
    return ZONE if values.key(text) == ZONE else _dial_name(text)


def _change_type(text: str) -> str:
    return values.change_type(text) if text else ""


Repository = Annotated[str, reading(address.repository), Field(examples=["acme/shop"])]
Item = Annotated[str, reading(address.item), Field(examples=["358"])]
Profile = Annotated[str, reading(read_profile), Field(examples=["zone-2"])]
DialName = Annotated[str, reading(_dial_name), Field(examples=["qa_pass"])]
DialToCut = Annotated[str, reading(_name_of_dial_to_cut), Field(examples=["qa_pass"])]
Reason = Annotated[str, Field(max_length=500), AfterValidator(_reason)]
Written = str | int | bool


class Body(BaseModel):
    """A mistyped key is refused: `path` for `paths` would otherwise skip a floor."""

    model_config = ConfigDict(extra="forbid")


class Adoption(BaseModel):
    """Rows and dials that are left out stay as drafted. The draft's other keys may be sent back unchanged."""

    model_config = ConfigDict(extra="allow")

    profiles: dict[Profile, Annotated[dict[DialName, Written | None], Field(max_length=MAX_DIALS)]]
    reason: Reason | None = None

    def chosen(self) -> dict[str, dict[str, Value]]:
        rows: dict[str, dict[str, Value]] = {}
        for profile, written in self.profiles.items():
            rows[profile] = {}
            for name, value in written.items():
                if value is not None:
                    rows[profile][name] = _setting(name, value)
        return rows

    @model_validator(mode="after")
    def _on_their_ladders(self) -> Self:
        self.chosen()
        return self


def _setting(name: str, value: object) -> Value:
    try:
        return values.zone(str(value)) if name == ZONE else dial(name).read(value)
    except ValueError as error:
        raise ValueError(f"{error} for {name}") from None


class _Move(Body):
    dial: DialName
    to: Written
    reason: Reason

    @model_validator(mode="after")
    def _on_its_ladder(self) -> Self:
        self.to = _setting(self.dial, self.to)
        return self


class TableChange(_Move):
    version: int = Field(strict=True, description="The version that the change is based on.")
    profile: Profile
    prompt: Annotated[Reason, Field(max_length=200)] | None = Field(
        None, description="The postmortem or week that led to it."
    )


class DeviationBody(_Move):
    dial: Annotated[str, reading(_dial_or_zone)]
    by: Annotated[Asker, reading(values.key)] = "agent"


class PlanRequestBody(Body):
    repo: Repository
    item: Item
    zone: Annotated[int, reading(values.zone), Field(ge=0, le=3)]
    surfaces: list[str] = Field(max_length=100, description="What the item touches. Required, and may be empty.")
    change_type: Annotated[str, reading(_change_type)] | None = None
    paths: list[Annotated[str, Field(max_length=1000)]] | None = Field(None, max_length=MAX_PATHS)
    deviations: list[DeviationBody] | None = Field(None, max_length=MAX_DIALS)

    @model_validator(mode="after")
    def _one_deviation_a_dial(self) -> Self:
        names = [deviation.dial for deviation in self.deviations or ()]
        if len(set(names)) < len(names):
            raise ValueError("at most one deviation for each dial")
        return self

    def plan_request(self, known: Mapping[str, Surface]) -> PlanRequest:
        """Return what is asked for. Raises ValueError for an unknown surface, so that a typo never skips a floor."""
        surfaces = implied(self.paths or (), known)
        for written in self.surfaces:
            if surface_name(written) not in known:
                shown = printable(written)[:60]
                raise ValueError(f"surfaces: “{shown}” is not known. The known ones are {', '.join(known)}.")
            surfaces.add(surface_name(written))
        deviations = []
        for body in self.deviations or ():
            deviations.append(RequestedDeviation(body.dial, body.to, body.reason, body.by))
        return PlanRequest(self.repo, self.item, self.zone, frozenset(surfaces), self.change_type or "", deviations)
