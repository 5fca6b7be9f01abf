"""A run's summary for its pull request, in Markdown."""

from dialboard.rules.attribution import Attribution
from dialboard.rules.reviewed_run import ReviewedRun
from postmortems.parsing import Run
from postmortems.parsing.vocabulary import Stage

from . import markdown, run_cells, words
from .blocks import TextCell, TextTable, absent, cell


def summary(run: Run, attribution: Attribution, url: str) -> str:
    heading = markdown.page("Dial summary", [[_opening(run)]], [], level=3)
    rows = _rows(ReviewedRun(run, attribution))
    table = markdown.table(TextTable(["Must Fixes", "First pass", "Later passes", "Tokens"], rows))
    link = f"[The run on Dialboard]({url})"
    if run.warnings:
        link += f" ({words.count(len(run.warnings), 'warning')})"
    return f"{heading}\n{table}\n\n{link}\n"


def _opening(run: Run) -> str:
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
    for verifier in run.verifiers:
        findings = run_cells.verifier_findings(run, verifier)
        rows.append([cell(words.verifier(verifier)), findings, blank, tokens.get((verifier, ""), blank)])
    for review, amount in reviewed.unplaced.items():
        rows.append([cell(f"{words.review(review)}, in no pass"), blank, blank, run_cells.tokens(amount)])
    return rows
