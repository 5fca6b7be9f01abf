"""Whether the evidence supports a cut, in one row or in all runs, and how long that will take if it doesn't yet."""

from dataclasses import dataclass, replace

from dialboard.display import words
from dialboard.rules.dials import BotDial, Value, dial
from dialboard.rules.evidence import Evidence
from dialboard.rules.lane_holds import LaneHolds
from dialboard.rules.scores import State

from .board import Board

_FURTHEST_FIRST = (State.EARNING, State.HELD, State.UNANSWERED, State.NO_DATA, State.COLLECTING, State.SUPPORTED)


@dataclass(frozen=True)
class CutSupport:
    """`state` is that of the row which is furthest from support, and so is `clean_runs_needed`.

    `weeks` is 0 for a supported cut, and None where waiting won't do or a row has had no clean run lately.
    `refusal` says why the cut can't be made even as a trial. It is empty if it can.
    """

    state: State
    weeks: int | None
    clean_runs_needed: int | None
    supported_rows: tuple[str, ...] = ()
    refusal: str = ""
    awaits_confirming: bool = False
    """Whether only a bot's proposed matches keep it from support."""
    remark: str = ""
    """What to say in place of the state's usual words."""

    @property
    def supported(self) -> bool:
        return self.state is State.SUPPORTED

    @property
    def text(self) -> str:
        """A few words for a table's cell."""
        if self.remark:
            return self.remark
        if self.supported:
            return "Supported"
        if self.supported_rows:
            return f"Supported only in {', '.join(self.supported_rows)}"
        if self.weeks:
            return f"Needs about {words.count(self.weeks, 'more week')} of clean runs"
        if self.state is State.COLLECTING and self.clean_runs_needed:
            return f"Needs {words.count(self.clean_runs_needed, 'more clean run')}"
        return _WHY_NOT[self.state]


_WHY_NOT = {
    State.EARNING: "Unsupported: over all its runs, it catches too much",
    State.HELD: "Unsupported: the loop needs this lane",
    State.UNANSWERED: "Unsupported: too many reviews gave no answer",
    State.NO_DATA: "No evidence yet",
    State.COLLECTING: "Unknown until the runs are counted again",
}


def support_for(board: Board, profile: str | None, name: str, to: Value) -> CutSupport:
    """Return the support for lowering a dial in a row or, with no profile, in all runs. A draft will do.

    A cut of all runs needs the support of each row whose runs it touches, and of the runs with no zone.
    """
    its_dial = dial(name)
    if isinstance(its_dial, BotDial):
        return _support_for_bot(board, its_dial.lane)
    in_rows = _evidence_in_rows(board, profile, name, to)
    touched = list(in_rows)
    if not profile:
        touched.append(board.evidence.without_zone(name, to))
    return _support_of(board, touched, _refusal(board, in_rows))


def _support_for_bot(board: Board, lane: str) -> CutSupport:
    evidence = board.bot_evidence
    why_not = evidence.why_not_off([lane])
    support = _support_of(board, [evidence.of(lane)], f"{words.sentence(why_not)}." if why_not else "")
    if lane in board.bots.cancelled:
        return replace(support, state=State.HELD, weeks=None, remark="Already cancelled")
    if why_not:
        return replace(support, state=State.HELD, weeks=None, remark="Unsupported: it covers for a bot that is off")
    if support.state is State.HELD:
        return replace(support, remark="Unsupported while another bot is off on trial")
    if support.supported:
        return support
    once_confirmed = _support_of(board, [evidence.of(lane, trusting_proposals=True)], "")
    if once_confirmed.supported:
        return replace(support, awaits_confirming=True, remark="Supported if you confirm its proposed matches")
    if support.state is State.EARNING and once_confirmed.state is State.COLLECTING:
        return replace(support, remark=f"{once_confirmed.text}, if you confirm its proposed matches")
    return support


def _support_of(board: Board, gathered: list[Evidence], refusal: str) -> CutSupport:
    touched = [evidence for evidence in gathered if evidence.score.counts.paid]
    if not touched:
        return CutSupport(State.NO_DATA, None, None, refusal=refusal)
    if board.ingest_settings.is_rebuilding:
        return CutSupport(State.COLLECTING, None, None, refusal=refusal)

    supported_rows = [evidence.profile for evidence in touched if evidence.score.state is State.SUPPORTED]
    return CutSupport(
        state=min((evidence.outlook for evidence in touched), key=_FURTHEST_FIRST.index),
        weeks=_weeks_for_all(touched),
        clean_runs_needed=max(evidence.score.clean_runs_needed for evidence in touched),
        supported_rows=tuple(filter(None, supported_rows)),
        refusal=refusal,
    )


def _evidence_in_rows(board: Board, profile: str | None, name: str, to: Value) -> list[Evidence]:
    """Return the evidence of each row that the cut would lower: on `to`, or on a lower target that is supported."""
    in_rows = []
    for row in board.table.rows:
        if profile and row != profile:
            continue
        by_target = board.evidence.cell(row, name)
        if to not in by_target:
            continue
        lower = [by_target[target] for target in dial(name).below(to) if target in by_target]
        supported = [evidence for evidence in lower if evidence.score.state is State.SUPPORTED]
        in_rows.append(supported[0] if supported else by_target[to])
    return in_rows


def _refusal(board: Board, in_rows: list[Evidence]) -> str:
    if not board.latest:
        return ""
    holds = LaneHolds(board.lanes_for_holds)
    for evidence in in_rows:
        why = holds.why_held(evidence.profile, board.table.rows[evidence.profile], dial(evidence.dial))
        if why:
            return f"In {evidence.profile}, {why}."
    return ""


def _weeks_for_all(touched: list[Evidence]) -> int | None:
    weeks = 0
    for evidence in touched:
        if evidence.score.state is State.SUPPORTED:
            continue
        if evidence.outlook is not State.COLLECTING or evidence.weeks_needed is None:
            return None
        weeks = max(weeks, evidence.weeks_needed)
    return weeks
