"""What a run that transcripts show says of the dials: lanes compare by commit, and nothing unseen counts."""

import pytest

from dialboard.figures import count_run
from dialboard.figures.only_one_lane import OnlyLaneMeasure
from dialboard.rules.attribution import Attribution
from dialboard.rules.compliance import ComplianceStatus, judge
from dialboard.rules.costs import Amount
from dialboard.rules.cuts.cut import DialTarget
from dialboard.rules.cuts.parts import replay_part
from dialboard.rules.cuts.sheet_writer import sheet_of
from dialboard.rules.expenses import spending_of
from dialboard.rules.meters import tokens_in
from dialboard.rules.reviewed_run import ReviewedRun
from postmortems.parsing import merge, read_document
from tests.postmortems.measurements import NEW_COMMIT, measured, review
from tests.support import block

from .cases import case_of, table, trials

CLAUDE_OFF = "post_pr_lane.claude"


def run_of(*reviews, own=None, **keys):
    records = [read_document(text) for text in filter(None, [own, measured(*reviews, **{"zone": 1} | keys)])]
    return merge(records[0].address, records, "codex").run


def claude(found, **keys):
    return review("c", "07-22", "claude", found=found, **keys)


def replayed(run, name, to):
    [part] = sheet_of(case_of(run), ReviewedRun(run, Attribution()).expenses, on_floor=False).parts
    result = replay_part(part.outline, frozenset([DialTarget(name, to)]))
    return result.judged, result.missed.span.low, result.missed.span.high


def only_claude(run):
    counts = count_run(run, Attribution())
    figures = ("compared", "low", "high")
    return tuple(counts.get(OnlyLaneMeasure("post_pr", "pass1", "claude", figure), 0) for figure in figures)


@pytest.mark.parametrize(
    ("reviews", "trial", "replay", "only"),
    [
        ([review("a"), claude(0)], ("clean", 0, 0), (True, 0, 0), (1, 0, 0)),
        ([review("a"), claude(0, commit="aaaaaaa")], ("clean", 0, 0), (True, 0, 0), (1, 0, 0)),
        ([review("a"), claude(0, commit=NEW_COMMIT)], ("no_answer", 0, 0), (False, 0, 0), (0, 0, 0)),
        ([review("a", commit=None), claude(0, commit=None)], ("no_answer", 0, 0), (False, 0, 0), (0, 0, 0)),
        ([review("a", found=None), claude(0)], ("no_answer", 0, 0), (False, 0, 0), (1, 0, 0)),
        ([review("a", found=1), claude(3)], ("hit", 2, 3), (True, 2, 3), (1, 2, 3)),
        ([review("a", found=1), claude(3, commit=NEW_COMMIT)], ("hit", 0, 3), (True, 0, 3), (0, 0, 0)),
        (
            [review("a", found=5), review("b", "07-21", commit=NEW_COMMIT), claude(3, commit=NEW_COMMIT)],
            ("hit", 3, 3),
            (True, 3, 3),
            (1, 3, 3),
        ),
    ],
)
def test_two_lanes_compare_only_on_one_commit(reviews, trial, replay, only):
    run = run_of(*reviews)
    assert trials(case_of(run), CLAUDE_OFF) == {"off": trial}
    assert trials(case_of(run), "post_pr_lanes") == {"single": trial}
    assert (replayed(run, CLAUDE_OFF, "off"), only_claude(run)) == (replay, only)


def test_the_passes_that_were_seen_are_evidence():
    run = run_of(review("a", found=2), review("b", "07-21", found=1), review("d", "07-23"), claude(0))
    assert trials(case_of(run), "post_pr_passes") == {1: ("hit", 1, 1), 2: ("clean", 0, 0)}
    assert (replayed(run, "post_pr_passes", 1), replayed(run, "post_pr_passes", 2)) == ((True, 1, 1), (True, 0, 0))


def test_later_passes_of_two_lanes_may_have_found_the_same():
    second = review("e", "07-23", "claude", found=3, commit=None)
    run = run_of(review("a", found=1), review("b", "07-21", found=2), claude(1, commit=None), second)
    assert replayed(run, "post_pr_passes", 1) == (True, 3, 5)


def test_it_says_nothing_of_what_it_did_not_see():
    answered = {name for name, by_target in case_of(run_of(review("a"), claude(0))).trials.items() if by_target}
    assert answered == {"post_pr_lanes", "post_pr_lane.codex", CLAUDE_OFF}


@pytest.mark.parametrize("reviews", [[review("a", found=3)], [claude(0), *[review(name) for name in "defgh"]]])
@pytest.mark.parametrize("surfaces", [["auth"], []])
def test_neither_lanes_passes_nor_a_filled_zone_are_a_breach_or_a_deviation(reviews, surfaces):
    run = run_of(*reviews, zone=3, surfaces=surfaces)
    compliance = judge(case_of(run, under=table({"zone-3": {CLAUDE_OFF: "off"}})))
    assert (compliance.status, compliance.breaches, compliance.moves) == (ComplianceStatus.UNJUDGED, [], [])


def test_a_lane_beside_the_own_account_is_no_deviation():
    assert judge(case_of(run_of(claude(1), own=block()))).moves == []


def own_account(*tokens):
    rows = [
        {"loop": "post_pr", "pass": number, "lane": "codex", "found": 1, "tokens": its_tokens}
        for number, its_tokens in enumerate(tokens, 1)
    ]
    return block(
        findings=None, passes={"plan": 0, "post_pr": len(tokens)}, reviews=rows, verifiers=None, qa_findings=None
    )


@pytest.mark.parametrize(
    ("own", "billed"),
    [
        (None, Amount(2000, True)),
        (own_account(50_000, 50_000), Amount(2000, True)),
        (own_account(50_000), Amount(2000, True)),
        (own_account(5000, 5000, 5000), Amount(15_000, True)),
        (own_account(None, None, None), Amount(2000, False)),
    ],
)
def test_each_review_is_billed_once(own, billed):
    run = run_of(review("a"), review("b", "07-21"), own=own)
    assert tokens_in(spending_of(ReviewedRun(run, Attribution()).expenses)) == billed
