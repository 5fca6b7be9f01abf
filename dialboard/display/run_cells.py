"""A run's counts, costs and settings, as the cells and phrases that its page, the run list and its summary share."""

from dialboard.rules.costs import Amount
from dialboard.rules.yields import Answer, answers, missing_from_verifier
from postmortems.parsing import Run
from postmortems.parsing.record import Review, Spender
from postmortems.parsing.vocabulary import Count, Loop, NoCount, Stage, Verifier

from . import words
from .blocks import TextCell, absent, cell, listed, plain

_NO_COUNT = {NoCount.UNKNOWN: "unknown", NoCount.FAILED: "failed", NoCount.NOT_RUN: "not run"}


def known(value: object, note: str | None = None) -> TextCell:
    """Return a cell with the value and any note, or "unknown" for None."""
    if value is None:
        return absent("unknown")
    return cell(str(value), note=[note] if note else ())


def count(findings: Count, partial: bool = False, note: str = "") -> TextCell:
    if isinstance(findings, NoCount):
        return absent(_NO_COUNT[findings])
    return known(f"{words.at_least(partial)}{findings}", note)


def tokens(amount: Amount | None) -> TextCell:
    if amount is None:
        return absent("unknown")
    return cell(words.at_least(not amount.complete) + words.tokens(amount.value))


def stated_tokens(number: int | None, lower_bound: bool) -> TextCell:
    return tokens(Amount(number, not lower_bound) if number else None)


def dollars(amount: float, lower_bound: bool, sign: str) -> str:
    """Return dollars as a record states them, which are US dollars whatever the lead's currency."""
    return words.at_least(lower_bound) + words.money(amount, sign)


def usage(spender: Spender, dollar_sign: str) -> TextCell:
    """Return a review's or an agent's tokens, with the classes and the money that it states."""
    parts = []
    if spender.usage:
        for name, number in spender.usage.model_dump(exclude_none=True).items():
            parts.append(f"{words.tokens(number)} {words.setting(name)}")
    if spender.cost_usd is not None:
        parts.append(dollars(spender.cost_usd, spender.cost_lower_bound, dollar_sign))
    elif spender.list_usd is not None:
        parts.append(f"{dollars(spender.list_usd, spender.list_lower_bound, dollar_sign)} at list prices")
    total = stated_tokens(spender.tokens, spender.tokens_lower_bound)
    return TextCell(total.text, [", ".join(parts)] if parts else (), total.faint)


def seconds(amount: Amount | None) -> TextCell:
    if amount is None:
        return absent("unknown")
    return cell(words.at_least(not amount.complete) + words.duration(amount.value))


def duration(wall_clock_s: int | None, note: str | None = None) -> TextCell:
    return known(None if wall_clock_s is None else words.duration(wall_clock_s), note)


def started(review: Review) -> TextCell:
    """Return when a measured review began, and the commit that it looked at."""
    commit = f"commit {review.commit[:10]}" if review.commit else "commit unknown"
    if review.started_at is None:
        return cell("unknown", note=[commit])
    return cell(f"{words.day(review.started_at.date())}, {review.started_at:%H:%M} UTC", note=[commit])


def lane_findings(lane: str, stage_answers: list[Answer], note: str = "") -> TextCell:
    """Return what a lane reported in a stage. A lane that has no answer among these did not run."""
    for answer in stage_answers:
        if answer.lane == lane:
            return count(answer.count, not answer.complete, note)
    return count(NoCount.NOT_RUN)


def loop_findings(run: Run, loop: Loop) -> TextCell:
    """Return what a loop's lanes reported in all. A partial sum says so."""
    given = answers(run, loop, Stage.PASS1) + answers(run, loop, Stage.LATER)
    total = sum(answer.findings for answer in given)
    if given and all(answer.complete for answer in given):
        return count(total)
    if total:
        return count(total, partial=True)
    if run.passes_of(loop).used == 0:
        return count(NoCount.NOT_RUN)
    failed = any(NoCount.FAILED in answer.missing for answer in given)
    return count(NoCount.FAILED if failed else NoCount.UNKNOWN)


def verifier_findings(run: Run, verifier: Verifier) -> TextCell:
    return count(run.verifier_count(verifier), partial=bool(missing_from_verifier(run, verifier)))


def zone(run: Run) -> str:
    if run.effective_zone is None:
        return "Zone unknown"
    if run.zone in (None, run.effective_zone):
        return f"Zone {run.effective_zone}"
    return f"Zone {run.effective_zone}, moved from {run.zone}"


def loop_setting(run: Run, loop: Loop) -> str:
    """Return a loop's lanes and passes, such as "Codex and Claude, 2 of 3 passes"."""
    lanes = plain(listed([words.lane(lane)] for lane in run.lanes_in(loop))) or "lanes unknown"
    return f"{lanes}, {_passes(run, loop)}"


def _passes(run: Run, loop: Loop) -> str:
    passes = run.passes_of(loop)
    if swept := [review for review in run.reviews if review.loop == loop and review.from_bot]:
        return words.at_least(loop in run.partly_seen) + words.count(len(swept), "review")
    seen = [review.number for review in run.reviews if review.loop == loop and review.from_transcript]
    if passes.used is None and seen:
        return f"at least {words.count(max(seen), 'pass', 'passes')}"
    if passes.used is None:
        return f"passes unknown (cap {passes.cap})" if passes.cap else "passes unknown"
    at_least = words.at_least(loop in run.partly_seen)
    if passes.cap:
        return f"{at_least}{passes.used} of {words.count(passes.cap, 'pass', 'passes')}"
    return at_least + words.count(passes.used, "pass", "passes")
