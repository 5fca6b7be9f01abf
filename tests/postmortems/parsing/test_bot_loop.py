"""What bots said becomes a loop of its own, and disturbs nothing else in its run."""

import pytest

from postmortems.bots.matching import Decision
from postmortems.corrections import correctable
from postmortems.naming import Naming
from postmortems.parsing import read_document
from postmortems.parsing.bot_covers import covers
from postmortems.parsing.bot_loop import CAPPED
from postmortems.parsing.vocabulary import Stage
from tests.postmortems.bot_documents import LEAK, LOCK, PULL, document, finding, review, run_of

SINGLE_LANE = """
pr: 41
zone: 2
lanes: single
passes: {plan: 1/1, post_pr: 2/3}
findings: {plan: {pass1: {codex: 0}}, post_pr: {pass1: {codex: 2}, later: {codex: 0}}, security: {pass1: {codex: 1}}}
"""
TRANSCRIPT = """{"type": "measurement", "pr": 41, "branch": "carts",
"reviews": [{"id": "r1", "lane": "codex", "started_at": "2026-02-01T08:00:00Z", "found": 1}]}"""
THREE_ALIKE = document(
    review("coderabbit", finding("a")), review("copilot", finding("b")), review("bugbot", finding("c"))
)


def counts(run, lane):
    return [run.findings["bots"][stage][lane] for stage in Stage]


def covering(run, lane):
    return [(sorted(cover.confirmed), sorted(cover.proposed)) for cover in covers(run) if cover.lane == lane]


def test_a_run_of_bots_alone_has_one_loop_and_no_warning():
    run = run_of(document(review("coderabbit", finding("a")), review("copilot"), branch="carts"))
    assert (run.loops, run.lanes_in("bots"), run.lanes) == (["bots"], ["coderabbit", "copilot"], None)
    assert (run.warnings, run.unsure_zeros, run.partly_seen, run.extra) == ([], [], [], {})
    assert (run.bots_only, run.has_dials, run.branch, run.finished_at) == (True, True, "carts", "2026-03-02T09:00:00Z")
    assert (counts(run, "coderabbit"), counts(run, "copilot")) == ([1, "not_run"], [0, "not_run"])


def test_each_bot_has_its_own_passes_by_time():
    reviews = [review("bugbot", minute=9), review("copilot", minute=5), review("bugbot", finding("a"), minute=1)]
    run = run_of(document(*reviews))
    assert [(each.lane, each.number, each.found) for each in run.reviews] == [
        ("bugbot", 1, ["bot-a"]),
        ("copilot", 1, []),
        ("bugbot", 2, []),
    ]
    assert (counts(run, "bugbot"), counts(run, "copilot")) == ([1, 0], [0, "not_run"])
    assert [run.passes_due("bots", Stage.LATER, lane) for lane in ("bugbot", "copilot")] == [1, 0]


@pytest.mark.parametrize(
    ("details", "count"),
    [({"answer": "failed"}, "failed"), ({"answer": "unknown"}, "unknown"), ({"partial": True}, "unknown")],
)
def test_only_a_clean_review_is_a_zero(details, count):
    run = run_of(document(review("bugbot", **details), review("copilot"), review("copilot", minute=1, **details)))
    assert (counts(run, "bugbot"), counts(run, "copilot")) == ([count, "not_run"], [0, count])


def test_a_cap_leaves_lower_bounds_and_says_so():
    run = run_of(document(review("bugbot", finding("a")), review("copilot"), capped=True))
    assert (counts(run, "bugbot"), counts(run, "copilot")) == ([1, "unknown"], ["unknown", "unknown"])
    assert (list(run.partial_counts), run.partly_seen) == (["findings.bots.pass1.bugbot"], ["bots"])
    assert run.warnings == [CAPPED]


@pytest.mark.parametrize("own", [SINGLE_LANE, "pr: 41\nlanes: dual", "# Postmortem\n\n**PR:** #41", TRANSCRIPT])
@pytest.mark.parametrize("order", [1, -1])
def test_bots_change_nothing_else_in_a_run(own, order):
    bots = document(review("claude", finding("a")), review("codex", answer="failed"), review("codex", minute=1))
    alone = run_of(own).model_dump()
    together = run_of(*[own, bots][::order]).model_dump()
    assert together["findings"].pop("bots") == {
        "pass1": {"claude": 1, "codex": "failed"},
        "later": {"claude": "not_run", "codex": 0},
    }
    del together["passes"]["bots"], together["passes_run"]["bots"], together["defects"]["bot-a"]
    together["reviews"] = [each for each in together["reviews"] if each["loop"] != "bots"]
    origins = together["other_origins"]
    together["other_origins"] = {path: origins[path] for path in origins if not path.startswith("reviews.bots.")}
    assert together == alone


def test_a_record_of_the_outcome_alone_leaves_the_run_the_bots():
    run = run_of(document(review("bugbot")), "type: measurement\npr: 41\nreverted: true")
    assert (run.bots_only, run.reverted, run.finished_at) == (True, True, "2026-03-02T09:00:00Z")


def test_the_later_document_replaces_the_earlier():
    run = run_of(document(review("bugbot", finding("a")), capped=True), document(review("copilot")))
    assert (run.lanes_in("bots"), run.defects, run.warnings) == (["copilot"], {}, [])


def test_a_shared_defect_counts_for_each_bot_whatever_its_pass():
    reviews = [review("bugbot", finding("a")), review("copilot"), review("copilot", finding("b"), minute=5)]
    run = run_of(document(*reviews))
    assert (counts(run, "bugbot"), counts(run, "copilot"), run.warnings) == ([1, "not_run"], [0, 1], [])
    assert list(run.defects) == ["bot-a"]
    assert run.defects["bot-a"].links == [f"{PULL}#discussion_ra", f"{PULL}#discussion_rb"]
    assert (run.defects["bot-a"].match, covering(run, "bugbot")) == ("proposed", [([], ["copilot"])])


def test_only_a_must_fix_covers_a_must_fix():
    nit = finding("a", severity="Minor", must_fix=False)
    reviews = [review("coderabbit", nit), review("bugbot", finding("b", severity="High"))]
    run = run_of(document(*reviews), decisions=[Decision("a", "b", same=True)])
    assert (counts(run, "coderabbit")[0], counts(run, "bugbot")[0]) == (0, 1)
    assert (run.defects["bot-a"].severity, run.defects["bot-a"].match) == ("high", "confirmed")
    assert (covering(run, "bugbot"), covering(run, "coderabbit")) == ([([], [])], [])
    assert {each.findings[0].severity for each in run.reviews} == {"Minor", "High"}


@pytest.mark.parametrize(("severity", "must_fix"), [("Medium", True), ("Pre-existing", False), (None, False)])
def test_the_bots_meaning_of_a_severity_stands(severity, must_fix):
    run = run_of(document(review("claude", finding("a", severity=severity, must_fix=must_fix))))
    assert (counts(run, "claude")[0], run.defects["bot-a"].lesser) == (int(must_fix), not must_fix)


def test_one_confirmed_pair_does_not_confirm_its_group():
    run = run_of(THREE_ALIKE, decisions=[Decision("b", "a", same=True)])
    assert run.defects["bot-a"].match == "proposed"
    assert covering(run, "coderabbit") == [(["copilot"], ["bugbot"])]
    assert covering(run, "bugbot") == [([], ["coderabbit", "copilot"])]


def test_a_bot_counts_once_two_findings_that_the_lead_joined():
    reviews = [review("bugbot", finding("a")), review("bugbot", finding("b", LOCK), finding("c", LEAK), minute=1)]
    run = run_of(document(*reviews), decisions=[Decision("a", "b", same=True)])
    assert (counts(run, "bugbot"), run.warnings) == ([1, 1], [])


def test_a_mark_changes_no_count():
    run = run_of(document(review("qodo", finding("a", mark="dismissed"))))
    assert (counts(run, "qodo")[0], run.reviews[0].findings[0].mark) == (1, "dismissed")


def test_a_run_holds_no_long_text():
    run = run_of(document(review("qodo", finding("a", text="Because of a long story"))))
    assert "long story" not in run.model_dump_json()


def test_a_bot_is_corrected_review_by_review():
    run = run_of(THREE_ALIKE, corrections={"reviews.bots.pass1.copilot.found": 0})
    assert (counts(run, "copilot")[0], covering(run, "bugbot")) == (0, [([], ["coderabbit"])])
    assert {path for path in correctable(run) if "copilot" in path or path.endswith(("bots", "bots.used"))} == {
        "reviews.bots.pass1.copilot.found",
        "reviews.bots.pass1.copilot.cost_usd",
    }


def test_an_alias_renames_a_bot_but_never_takes_it_out_of_its_loop():
    record = read_document(document(review("old[bot]"), review("new[bot]", minute=1)))
    run = Naming(name_aliases={"old[bot]": "new[bot]", "bots": "post_pr"}).run_of(record)
    assert [(each.loop, each.lane, each.number) for each in run.reviews] == [
        ("bots", "new[bot]", 1),
        ("bots", "new[bot]", 2),
    ]


STATED = """
pr: 41
lanes: dual
reviews:
  - {loop: bots, pass: 1, lane: bugbot, found: [A]}
  - {loop: bots, pass: 2, lane: codex, found: [A]}
defects:
  A: {links: ["https://example.com/1", "javascript:alert(1)"], match: %s}
"""


@pytest.mark.parametrize(
    ("match", "cover"),
    [("confirmed", (["codex"], [])), ("", (["codex"], [])), ("Proposed", ([], ["codex"])), ("maybe", ([], ["codex"]))],
)
def test_a_postmortem_may_tell_of_bots_itself(match, cover):
    run = run_of(STATED % match)
    assert (run.lanes_in("bots"), run.lanes) == (["bugbot", "codex"], ["claude", "codex"])
    assert (counts(run, "codex")[1], covering(run, "bugbot")) == (1, [cover])
    assert run.defects["A"].links == ["https://example.com/1"]
    assert any("javascript" in warning for warning in run.warnings)


@pytest.mark.parametrize(("lanes", "bots"), [("dual", []), ("{bots: dual}", []), ("{bots: [qodo]}", ["qodo"])])
def test_a_bot_is_due_only_by_name(lanes, bots):
    assert run_of(f"pr: 41\nlanes: {lanes}\npasses: {{bots: 1}}").lanes_in("bots") == bots


def test_a_proposal_in_another_loop_gets_a_warning():
    run = run_of(STATED.replace("loop: bots", "loop: plan") % "proposed")
    assert any("can be proposed only in the loop bots" in warning for warning in run.warnings)


def test_the_larger_of_a_stated_and_a_swept_count_wins():
    stated = "pr: 41\nfindings: {bots: {pass1: {bugbot: 3, copilot: 0, qodo: 1}}}"
    run = run_of(stated, THREE_ALIKE)
    assert run.findings["bots"][Stage.PASS1] == {"bugbot": 3, "coderabbit": 1, "copilot": 1, "qodo": 1}
    assert (run.lanes, run.warnings) == (None, [])
