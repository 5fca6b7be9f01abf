"""What a cut's audits caught, and whether the other runs follow the cut at all."""

from collections.abc import Sequence
from dataclasses import dataclass

from dialboard.rules.cuts import Cut
from dialboard.rules.dials import dial
from dialboard.rules.measure_keys import Totals
from dialboard.rules.table_measures import AuditMeasure, TrialMeasure
from dialboard.rules.yields import Result, Span

from .comparison import RowSums
from .measures import AuditFindingsMeasure, AuditRunMeasure, RanAtMeasure, SampleMeasure, names_in

LEAST_RUNS_IGNORING = 3
STRAY_SHARE = 0.1
"""So many runs may keep the old setting, by a deviation or an earlier plan, with no remark."""


@dataclass(frozen=True)
class AuditResults:
    """`hits` are the measures of the audits that caught something. Cuts may share findings, so those are a range."""

    runs: int
    caught: int
    unanswered: int
    findings: Span
    hits: frozenset[AuditRunMeasure]


def audit_results(dial_names: frozenset[str], rows: Sequence[RowSums]) -> AuditResults:
    runs = 0
    caught = 0
    unanswered = 0
    findings = Span(0, 0)
    hits = set()
    for row in rows:
        findings += _findings(dial_names, row.since)
        for measure in row.since.of(AuditRunMeasure):
            total = row.since[measure].total
            if dial_names & names_in(measure.audited):
                runs += total
            if dial_names & names_in(measure.caught):
                caught += total
                hits.add(measure)
            elif dial_names & names_in(measure.unanswered):
                unanswered += total
    return AuditResults(runs, caught, unanswered, findings, frozenset(hits))


def _findings(dial_names: frozenset[str], totals: Totals) -> Span:
    lows = [totals[AuditFindingsMeasure(name, "low")].total for name in dial_names]
    highs = [totals[AuditFindingsMeasure(name, "high")].total for name in dial_names]
    return Span(max(lows), sum(highs))


@dataclass(frozen=True)
class Unfollowed:
    """A cut, and how many of the runs since have still paid for what it takes away. Audits and floors are apart."""

    cut: Cut
    paid: int
    runs: int
    is_ignored: bool
    """They pay at least half as often as before."""


def unfollowed(cut: Cut, rows: Sequence[RowSums]) -> Unfollowed | None:
    """Return how far the runs of the cut's rows fall short of following it, or None if they do follow it."""
    paid = 0
    runs = 0
    as_before = 0.0
    for row in rows:
        if cut.profile not in ("", row.promised.profile):
            continue
        runs_since = _runs_held_to(cut, row.since)
        runs_before = _runs_held_to(cut, row.before)
        share_before = _paid(cut, row.before) / runs_before if runs_before else 1
        paid += _paid(cut, row.since)
        runs += runs_since
        as_before += share_before * runs_since
    is_ignored = paid >= LEAST_RUNS_IGNORING and paid >= as_before / 2
    if not is_ignored and paid <= STRAY_SHARE * runs:
        return None
    return Unfollowed(cut, paid, max(paid, runs), is_ignored)


def runs_in(totals: Totals) -> int:
    """Count the runs that say what was reviewed, audits included."""
    return sum(totals[measure].total for measure in totals.of(SampleMeasure) if measure.figure == "runs")


def _runs_held_to(cut: Cut, totals: Totals) -> int:
    runs = 0
    for measure in totals.of(SampleMeasure):
        if measure.figure == "runs" and cut.dial not in names_in(measure.audited):
            runs += totals[measure].total
    return runs


def _paid(cut: Cut, totals: Totals) -> int:
    """Count the runs, other than audits, that are known to have had more than the cut leaves."""
    its_dial = dial(cut.dial)
    if its_dial.needs_shadow:
        higher = [setting for setting in its_dial.ladder if its_dial.is_below(cut.to, setting)]
        return sum(totals[RanAtMeasure(cut.dial, setting)].total for setting in higher)
    paid = 0
    for trial in totals.of(TrialMeasure):
        if (trial.dial, trial.target) == (cut.dial, cut.to) and trial.result is not Result.NO_ANSWER:
            paid += totals[trial].total
    for audit in totals.of(AuditMeasure):
        if audit.dial == cut.dial and audit.result is not Result.NO_ANSWER:
            paid -= totals[audit].total
    return max(0, paid)
