"""One case of a study, down to each finding."""

from collections.abc import Mapping, Sequence

from dialboard.display.blocks import Section, Text, TextCell, TextTable, absent, cell, listed
from dialboard.studies.cells import cost_text
from dialboard.studies.models import StoredCase, StoredStudy
from dialboard.studies.rows import read_case
from dialboard.studies.scoring.catches import caught_ids, matched_ids
from dialboard.studies.scoring.lane_sets import CostUnit
from dialboard.studies.scoring.study import CaseReview, Finding, KnownDefect, OwedReviews, Severity


def case_sections(stored: StoredStudy, row: StoredCase) -> list[Section]:
    case, owed_by_lane = read_case(stored, row)
    defect_rows = [_defect_row(defect, Severity(stored.min_severity), owed_by_lane) for defect in case.defects]
    review_rows = []
    for lane, owed in owed_by_lane.items():
        review_rows += _review_rows(lane, owed)
    defects = TextTable(["Defect", "Severity", "Caught by", "Below the gate"], defect_rows)
    reviews = TextTable(["Lane", "Status", "Findings", "Cost"], review_rows)
    return [
        Section("defects", "Known defects", tables=[defects], empty="None: it is a control."),
        Section("reviews", "Reviews", tables=[reviews]),
    ]


def names_cell(names: Sequence[str]) -> TextCell:
    return cell(", ".join(names)) if names else absent("none")


def _noted(text: str, note: str | None) -> TextCell:
    return cell(text, note=[note]) if note else cell(text)


def _defect_row(defect: KnownDefect, min_severity: Severity, owed_by_lane: Mapping[str, OwedReviews]) -> list[TextCell]:
    caught_by = []
    below_gate_in = []
    for lane, owed in owed_by_lane.items():
        matched = sum(defect.id in matched_ids(review.reported) for review in owed.given)
        caught = sum(defect.id in caught_ids(review.reported) for review in owed.given)
        if caught:
            caught_by.append(_lane_with_times(lane, caught, owed))
        if matched > caught:
            below_gate_in.append(_lane_with_times(lane, matched - caught, owed))
    severity = _noted(str(defect.severity or "unknown"), _why_not_required(defect, min_severity))
    return [_noted(defect.id, defect.title), severity, names_cell(caught_by), names_cell(below_gate_in)]


def _lane_with_times(lane: str, times: int, owed: OwedReviews) -> str:
    return f"{lane} ({times} of {len(owed.reviews)})" if len(owed.reviews) > 1 else lane


def _why_not_required(defect: KnownDefect, min_severity: Severity) -> str | None:
    if defect.neutral:
        return "neutral"
    if not defect.is_required(min_severity):
        return "not counted"
    return None


def _review_rows(lane: str, owed: OwedReviews) -> list[list[TextCell]]:
    rows = []
    for repeat, review in owed.reviews.items():
        notes = [f"repeat {repeat}"] if len(owed.reviews) > 1 else []
        replaced = [attempt for attempt in owed.replaced if attempt.repeat == repeat]
        for attempt in sorted(replaced, key=lambda attempt: attempt.attempt):
            name = _noted(lane, ", ".join([*notes, f"attempt {attempt.attempt}"]))
            status = _noted(str(attempt.status), attempt.error)
            rows.append([name, status, absent("another attempt counts"), _cost_cell(attempt)])
        name = _noted(lane, ", ".join(notes))
        if review:
            status = _noted(str(review.status), review.error or review.verdict)
            rows.append([name, status, _findings_cell(review), _cost_cell(review)])
        else:
            rows.append([name, cell("missing"), absent("no answer"), absent("unknown")])
    return rows


def _findings_cell(review: CaseReview) -> TextCell:
    if review.failed:
        return absent("no answer")
    if not review.findings:
        return absent("nothing")
    findings = [_finding_text(finding) for finding in review.findings]
    return cell(*listed(findings, last=", "))


def _finding_text(finding: Finding) -> Text:
    if not finding.judged:
        # Its title beside its lane would tell the lead, who judges blind, whose finding it is.
        return ["not judged"]
    name = " + ".join(finding.matches) or "unmatched"
    details = [str(detail) for detail in (finding.title, finding.severity, finding.level) if detail]
    if finding.verified:
        details.append("verified")
    if not finding.gating:
        details.append("not gating")
    return [f"{name} ({', '.join(details)})"] if details else [name]


def _cost_cell(review: CaseReview) -> TextCell:
    amounts = {CostUnit.USD: review.cost_usd, CostUnit.TOKENS: review.tokens, CostUnit.SECONDS: review.seconds}
    costs = [cost_text(amount, unit) for unit, amount in amounts.items() if amount is not None]
    if not costs:
        return absent("unknown")
    return _noted(", ".join(costs), "list price" if review.list_price_date else None)
