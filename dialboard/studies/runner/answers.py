"""What a lane printed, and what that says once it is read."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime

from pydantic import BaseModel, ConfigDict, Field

from dialboard.studies.scoring.study import Severity
from postmortems.parsing.tree import printable


class RawAnswer(BaseModel):
    """All that is kept of one run of a program, so that it can be read and judged again."""

    model_config = ConfigDict(frozen=True)

    stdout: str = ""
    stderr: str = ""
    """Only its end."""
    exit_code: int | None = None
    cut_off: str | None = None
    """Why it did not run to its own end, such as a time-out."""
    seconds: float = 0
    ended_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    folders: tuple[str, ...] = ()
    """The spellings of the folder that it ran in, which its absolute paths begin with."""

    def fault(self, ok_exit_codes: Collection[int]) -> str | None:
        """Return how the program failed, with its last words, or None if it ended well."""
        if self.cut_off:
            return self.cut_off
        if self.exit_code in ok_exit_codes:
            return None
        last_line = self.stderr.strip().rpartition("\n")[2]
        if last_words := printable(last_line[:200]):
            return f"exited with {self.exit_code}: {last_words}"
        return f"exited with {self.exit_code}"


@dataclass(frozen=True)
class Finding:
    """One thing that a lane reported. Only `path`, the lines, `title` and `text` may be shown to a judge."""

    title: str
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    text: str = ""
    rule: str = ""
    severity: Severity | None = None
    gating: bool = True

    @property
    def place(self) -> str:
        if self.path and self.line:
            return f"{self.path}:{self.line}"
        return self.path or ""


@dataclass(frozen=True)
class Answer:
    """A review. One that failed has no findings, but it may have a cost."""

    failure: str | None = None
    findings: tuple[Finding, ...] = ()
    partial: bool = False
    """It reported more findings than a study can hold."""
    verdict: str | None = None
    tokens: int | None = None
    cost_usd: float | None = None
    list_date: date | None = None
    """The day of the list price, where `cost_usd` is one."""
    seconds: float | None = None
