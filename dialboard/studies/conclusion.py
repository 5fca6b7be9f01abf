"""What a study comes to, in a few sentences."""

from collections.abc import Sequence

from dialboard.display import words
from dialboard.display.blocks import Text, listed, plain
from dialboard.rules.rates import Rate

from .links import CaseLinks, linked
from .scoring.claims import MissRateClaim
from .scoring.scores import Scores

NAMED_LANES = 3


def headline(scores: Scores) -> str:
    """Return the sentence that says who caught most, or who ties."""
    leaders = scores.leaders
    rate = _best_rate(scores)
    if not rate:
        return "No held-out case has a required defect, so there is no catch rate."
    if _is_too_early(scores):
        return "No catch is known yet, and there are findings to judge."
    if len(leaders) > 1:
        return _tie(scores, rate)
    caught = "caught the most:" if len(scores.lanes) > 1 else "caught"
    return f"{leaders[0]} {caught} {_catches(scores, rate)} ({_likely(rate)})."


def conclusion(scores: Scores, runs_a_week: float | None, links: CaseLinks) -> list[Text]:
    """Return the headline, and then what a reader must know before acting on it."""
    paragraphs: list[Text] = [[headline(scores)]]
    rate = _best_rate(scores)
    if rate and len(scores.lanes) > 1 and not _is_too_early(scores):
        paragraphs.append([*_close_lanes(scores, rate), _best_partners(scores), *_missed_by_all(scores, links)])
    for caveat in caveats(scores):
        paragraphs.append([caveat])
    if rate:
        paragraphs.append([_claim(runs_a_week)])
    return paragraphs


def _best_rate(scores: Scores) -> Rate | None:
    return scores.lanes[scores.ranked[0]].rate


def _names(lanes: Sequence[str], many: str) -> str:
    """Return a few lanes by name, or else how many there are."""
    if len(lanes) > NAMED_LANES:
        return f"{len(lanes)} {many}"
    return plain(listed([lane] for lane in lanes))


def _likely(rate: Rate) -> str:
    return f"{words.percent(rate.value)}, likely {words.interval(rate)}"


def _awaits_judging(scores: Scores) -> bool:
    return any(lane.not_judged for lane in scores.lanes.values())


def _is_too_early(scores: Scores) -> bool:
    """Say whether nothing is caught while findings await a judge, when "0%" would only mean "not known"."""
    return _awaits_judging(scores) and not any(lane.caught for lane in scores.lanes.values())


def _catches(scores: Scores, rate: Rate) -> str:
    catches = f"{words.at_least(_awaits_judging(scores))}{rate.hits:,} of {words.count(rate.n, 'defect')}"
    if rate.n > scores.defects:
        return f"{catches}, counting each repeat of {scores.defects:,} distinct ones"
    return catches


def _tie(scores: Scores, rate: Rate) -> str:
    names = _names(scores.leaders, "lanes")
    if all(scores.lanes[lane].rate == rate for lane in scores.leaders):
        return f"{names} tie: each caught {_catches(scores, rate)} ({_likely(rate)})."
    defects = words.count(scores.defects, "defect")
    return f"{names} tie: each caught {words.percent(rate.value)} of {defects}, over different numbers of repeats."


def _close_lanes(scores: Scores, best: Rate) -> list[str]:
    """Return a sentence on the lanes behind the leaders that may yet be as good, if there are any."""
    leaders = scores.leaders
    close = []
    for lane in scores.ranked[len(leaders) :]:
        rate = scores.lanes[lane].rate
        if rate and rate.high >= best.low:
            close.append(lane)
    if not close:
        return []
    subject = "Its interval overlaps" if len(leaders) == 1 else "Their intervals overlap"
    return [f"{subject} with {_names(close, 'other lanes')}, so the order is not settled. "]


def _best_partners(scores: Scores) -> str:
    first, *others = scores.ranked
    subject = "it" if len(scores.leaders) == 1 else first
    added = {lane: scores.only(lane, first) for lane in others}
    most = max(added.values())
    if not most:
        return f"No lane adds to {subject}. "
    partners = [lane for lane in others if added[lane] == most]
    defects = words.count(most, "defect")
    if len(partners) > 1:
        return f"{_names(partners, 'lanes')} tie in what they add to {subject}: {defects} each. "
    if len(others) == 1:
        return f"{partners[0]} adds {defects} to {subject}. "
    return f"{partners[0]} adds the most to {subject}: {defects}. "


def _missed_by_all(scores: Scores, links: CaseLinks) -> Text:
    url = links.missed_by_all() if scores.missed_by_all else ""
    ending = ", as judged so far." if _awaits_judging(scores) else "."
    return [linked(f"{scores.missed_by_all:,} of the {scores.defects:,} got past every lane", url), ending]


def caveats(scores: Scores) -> list[str]:
    """Return a sentence for each thing that makes the figures less than the whole story."""
    failed = 0
    not_judged = 0
    for lane in scores.lanes.values():
        failed += lane.failed_reviews
        not_judged += lane.not_judged or 0
    sentences = []
    if failed:
        sentences.append(f"{words.count(failed, 'review')} failed or never came, which counts as no catch.")
    if not_judged:
        findings = words.count(not_judged, "finding is", "findings are")
        sentences.append(f"{findings} not judged yet, and so neither true nor false. Catch rates are lower bounds.")
    if scores.findings_in_approvals:
        findings = words.count(scores.findings_in_approvals, "finding")
        sentences.append(f"A review that approves the change gates nothing, which puts {findings} below the gate.")
    if scores.ignored_keys:
        keys = ", ".join(f"“{key}”" for key in scores.ignored_keys)
        sentences.append(f"These keys of the file were not read: {keys}.")
    return sentences


def _claim(runs_a_week: float | None) -> str:
    claim = MissRateClaim()
    needed = claim.defects_needed
    sentence = f"Claiming a miss rate under {claim.miss_rate:.0%} takes {needed} defects caught out of {needed}"
    weeks = claim.weeks(runs_a_week)
    if weeks:
        sentence += f": about {words.count(weeks, 'week')} at this team's pace, with one known defect a run"
    return f"{sentence}."
