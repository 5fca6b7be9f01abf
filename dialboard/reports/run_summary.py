"""A run's summary for its pull request, in Markdown. It tells the report's story, of one run."""

from django.template.loader import render_to_string

from dialboard.accounts.models import CostSettings
from dialboard.display import compliance, markdown, run_cells, words
from dialboard.display.bill import price_note
from dialboard.display.blocks import TextCell, TextTable, absent, cell
from dialboard.figures import count_run
from dialboard.figures.base import Period
from dialboard.profiles.escapes import escapes
from dialboard.profiles.models import Judged
from dialboard.rules.bills import Bill, BillSources
from dialboard.rules.compliance import ComplianceStatus
from dialboard.rules.measure_keys import Sum, Totals
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.weeks import Week
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope, today
from postmortems.models import StoredRun
from postmortems.parsing import Run
from postmortems.parsing.vocabulary import Stage

from .story import key_figures
from .story.ranking import whole_table


def summary(stored: StoredRun, url: str) -> str:
    run = stored.run
    cost_settings = CostSettings.current()
    period = _period_of(stored, cost_settings)
    opening = [[_breach(stored)], [_key_figures(stored, period)]]
    ranking = whole_table(period)
    rows = _rows(ReviewedRun(run, cost_settings.attribution))
    context = {
        "opening": markdown.page("Dial summary", opening, [], level=3),
        "ranking": markdown.table(ranking) if ranking.rows else "",
        "settings": markdown.escape(_settings(run)),
        "passes": markdown.table(TextTable(["Must Fixes", "First pass", "Later passes", "Tokens"], rows)),
        "url": url,
        "warnings": len(run.warnings),
    }
    return render_to_string("reports/summary.md", context)


def _period_of(stored: StoredRun, cost_settings: CostSettings) -> Period:
    """Return a period that has only this run, which bears its share of its week's flat prices."""
    week = Week.of(stored.day)
    scope = Scope(week, week)
    counts = count_run(stored.run, cost_settings.attribution)
    totals = Totals({measure: Sum(count, 1) for measure, count in counts.items()})
    sources = BillSources({week: totals}, cost_settings.price_book, today(), week, unfiltered=scope.weekly())
    return Period(totals, Links(scope), Bill(week, week, sources), unreadable_documents=0, inbox_url="")


def _breach(stored: StoredRun) -> str:
    judged = Judged.objects.filter(run=stored, status=ComplianceStatus.BREACH).first()
    return f"Floor breach: this run {compliance.breach(judged.compliance)}." if judged else ""


def _key_figures(stored: StoredRun, period: Period) -> str:
    figures = [
        key_figures.review_cost(period.bill),
        key_figures.findings(period),
        key_figures.cost_of_a_finding(period),
    ]
    if escaped := escapes().filter(document__run_id=stored.pk).count():
        figures.append(key_figures.escapes(escaped))
    sentences = [figure.sentence for figure in figures]
    return " ".join([*sentences, price_note(period.bill)])


def _settings(run: Run) -> str:
    sentences = [f"{run_cells.zone(run)}."]
    for loop in run.loops:
        sentences.append(f"{words.loop(loop)}: {run_cells.loop_setting(run, loop)}.")
    if run.judgment:
        sentences.append(f"Judged {run.judgment.verdict}.")
    if run.reverted:
        sentences.append("Reverted after merging.")
    return " ".join(sentences)


def _rows(reviewed: ReviewedRun) -> list[list[TextCell]]:
    run = reviewed.run
    blank = absent("")
    tokens = {(spend.review, spend.lane): run_cells.tokens(spend.tokens) for spend in reviewed.whole_spends}
    rows = []
    for loop in run.loops:
        for lane in run.lanes_in(loop):
            first = run_cells.lane_findings(lane, reviewed.answers[loop, Stage.PASS1])
            later = run_cells.lane_findings(lane, reviewed.answers[loop, Stage.LATER])
            rows.append([cell(words.review(loop, None, lane)), first, later, tokens.get((loop, lane), blank)])
    verifiers = [] if run.bots_only else run.verifiers
    for verifier in verifiers:
        findings = run_cells.verifier_findings(run, verifier)
        rows.append([cell(words.verifier(verifier)), findings, blank, tokens.get((verifier, ""), blank)])
    for review, amount in reviewed.unplaced.items():
        rows.append([cell(f"{words.review(review)}, in no pass"), blank, blank, run_cells.tokens(amount)])
    return rows
