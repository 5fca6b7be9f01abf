"""A lane goes down as any dial does, and no route takes away two that cover for each other."""

import pytest

from dialboard.profiles import changes, trials
from dialboard.profiles.board import Board
from dialboard.profiles.cut_support import support_for
from dialboard.profiles.planning import picked_for_audit, rezone
from dialboard.rules.cuts import Cut
from dialboard.rules.dials import dial
from dialboard.rules.lane_sets import LoopLanes, lanes_to_run
from dialboard.rules.table import RefusedError
from dialboard.tallies.scope import Scope
from tests.profiles.acts import ENOUGH, REPO, adopt, ask, evidence, restarted, run, set_dial, signed
from tests.profiles.lane_acts import CLAUDE, CODEX, COPILOT, DUAL, GEMINI, LANES, reviewed, widen_budget, with_twins
from tests.profiles.pages.acts import links, press
from tests.profiles.pages.grid_cells import cells
from tests.support import text_of

NO_GEMINI = ["claude", "codex", "copilot"]


def items(audited=False):
    return (str(number) for number in range(1, 999) if picked_for_audit(REPO, str(number)) == audited)


def lanes_of(stored):
    return stored.plan.lanes["post_pr"]


def grant(name, to="off", **subject):
    changes.grant_exception(signed(), dial(name), to, 7, **(subject or {"profile": "zone-2"}))


def test_a_lane_goes_down_through_the_routes_and_an_offline_copy_agrees_with_each_plan(wait, api):
    with_twins(wait, ENOUGH - 1)
    client = api("lead", "plan", "read")
    change = {"version": 1, "profile": "zone-2", "dial": GEMINI, "to": "off", "reason": "It repeats copilot"}

    def send(path, body):
        return client.post(f"/api/v1/{path}/", body, "application/json")

    assert "41 clean runs so far; 1 more needed" in send("profiles/changes", change).json()["detail"]
    typo = send("profiles/changes", change | {"dial": "post_pr_lane.gemeni"})
    assert (typo.status_code, GEMINI in typo.json()["detail"]) == (400, True)
    assert "already on" in send("profiles/changes", change | {"to": "on"}).json()["detail"]
    run(**reviewed())
    copy = send("profiles/changes", change).json()
    assert restarted() == ["zone-2"]

    known = {loop: LoopLanes(**lanes) for loop, lanes in copy["lanes"].items()}
    for item, (zone, surfaces, expected) in zip(
        items(),
        [(2, [], NO_GEMINI), (3, [], ["codex"]), (0, [], list(LANES)), (2, ["auth"], list(LANES))],
        strict=False,
    ):
        plan = send("plans", {"repo": REPO, "item": item, "zone": zone, "surfaces": surfaces}).json()
        assert plan["lanes"]["post_pr"] == expected
        offline = copy["profiles"][f"zone-{zone}"] | (copy["floors"]["dials"] if surfaces else {})
        assert lanes_to_run(offline, known, on_floor=bool(surfaces)) == plan["lanes"]
    assert lanes_of(ask(next(items(audited=True)))) == list(LANES)


def test_a_lane_of_any_loop_has_a_dial_with_nothing_to_add(wait):
    adopt()
    keys = reviewed()
    keys["reviews"] += [{"loop": "security", "pass": 1, "lane": lane, "found": ["S"]} for lane in ("semgrep", "snyk")]
    run(ENOUGH, **keys)
    set_dial("zone-2", "security_lane.snyk", "off")
    assert ask(next(items())).plan.lanes["security"] == ["semgrep"]
    with pytest.raises(RefusedError, match="no lane left"):
        grant("security_lane.semgrep")


def test_after_one_twin_goes_the_other_earns_its_keep_even_while_both_still_run(wait):
    with_twins(wait)
    set_dial("zone-2", GEMINI, "off")
    wait(1)
    run(ENOUGH, **reviewed(copilot=["A"], gemini=["A"]))
    assert (evidence(name=COPILOT).state, evidence(name=COPILOT).counts.hits) == ("earning", 2 * ENOUGH)
    with pytest.raises(RefusedError, match="cover for each other"):
        grant(COPILOT)
    set_dial("zone-2", CLAUDE, "off")
    assert lanes_of(ask(next(items()))) == ["codex", "copilot"]


@pytest.mark.parametrize("by", ["row", "item", "deviation"])
def test_while_one_lane_is_lowered_the_others_have_no_support(wait, by):
    with_twins(wait)
    item = next(items())
    if by == "row":
        grant(GEMINI)
    elif by == "item":
        ask(item)
        grant(GEMINI, repo=REPO, item=item)
    assert lanes_of(ask(item, wishes={GEMINI: "off"} if by == "deviation" else None)) == NO_GEMINI

    assert (evidence(name=COPILOT).state, evidence(name=GEMINI).state) == ("held", "supported")
    with pytest.raises(RefusedError, match="gemini is lowered by"):
        set_dial("zone-2", COPILOT, "off")
    with pytest.raises(RefusedError):
        ask(item, wishes={COPILOT: "off"})
    with pytest.raises(RefusedError, match="cover for each other"):
        grant(COPILOT, repo=REPO, item=item)
    wait(15)
    assert not Board().evidence.cell("zone-2", COPILOT)["off"].held


@pytest.mark.parametrize("adopted", [True, False])
def test_a_trial_takes_one_twin_and_holds_the_other(wait, lead, adopted):
    with_twins(wait, adopted=adopted)
    terms = trials.TrialTerms(7, "ada", "to save money")
    with pytest.raises(RefusedError, match="cover for each other"):
        trials.start_trial([Cut(GEMINI, "off", "zone-2"), Cut(COPILOT, "off", "zone-2")], Scope(), terms)
    trials.start_trial([Cut(GEMINI, "off", "zone-2")], Scope(), terms)
    shown = cells(lead.get("/profiles/"))
    assert shown["Post-PR lane gemini in zone-2"].endswith("off on trial")
    assert shown["Post-PR lane copilot in zone-2"].startswith("=")
    assert not support_for(Board(), "", COPILOT, "off").supported
    wait(8)
    assert support_for(Board(), "", COPILOT, "off").supported


def test_the_preview_counts_the_runs_whose_cover_has_gone(wait, lead):
    with_twins(wait, runs=2)
    run(ENOUGH, **reviewed())
    set_dial("zone-2", GEMINI, "off")
    wait(1)
    run(ENOUGH, **reviewed(NO_GEMINI))
    page = lead.get(f"/profiles/zone-2/{COPILOT}/", {"to": "off"})
    assert "It would also have missed something in 2 runs" in text_of(page)
    assert "<h1>2 runs</h1>" in lead.get(dict(links(page))["2 runs"]).text


def test_exceptions_take_two_lanes_only_if_they_do_not_cover_for_each_other(wait):
    with_twins(wait, runs=3)
    grant(GEMINI)
    with pytest.raises(RefusedError, match="In 3 of 3 runs, copilot had a finding that only they reported"):
        grant(COPILOT)
    grant(CLAUDE)
    assert lanes_of(ask(next(items()))) == ["codex", "copilot"]
    assert lanes_of(ask(900, surfaces=["money"])) == list(LANES)
    with pytest.raises(RefusedError, match="needs two lanes"):
        grant(CODEX)


def test_one_request_lowers_one_lane_whatever_the_budget(wait):
    with_twins(wait)
    widen_budget()
    with pytest.raises(RefusedError, match="this plan lowers post-PR lane gemini"):
        ask(wishes={GEMINI: "off", COPILOT: "off"})
    with pytest.raises(RefusedError, match="floor"):
        ask(surfaces=["auth"], wishes={GEMINI: "off"})


def test_a_move_of_zone_lowers_one_lane_and_no_deviation_adds_another(wait):
    adopt({"zone-2": DUAL | {"qa_pass": "off", "frontend": "off"}, "zone-3": DUAL | {GEMINI: "off"}})
    with_twins(wait, adopted=False)
    run(ENOUGH, zone=3, **reviewed(NO_GEMINI))
    widen_budget()
    first, second, *_ = items()
    assert lanes_of(ask(first, wishes={"zone": 3})) == NO_GEMINI
    with pytest.raises(RefusedError, match="cover for each other"):
        ask(second, wishes={"zone": 3, COPILOT: "off"})


def test_a_rezoned_item_loses_its_exception_where_the_other_twin_is_off(wait):
    adopt({"zone-2": DUAL, "zone-3": DUAL | {COPILOT: "off"}})
    with_twins(wait, runs=3, adopted=False)
    item = next(items())
    stored = ask(item)
    grant(GEMINI, repo=REPO, item=item)
    assert lanes_of(rezone(stored, 3, "ada", "It is trivial")) == ["claude", "codex", "gemini"]
    assert lanes_of(ask(item, zone=3)) == ["claude", "codex", "gemini"]


def test_adoption_takes_one_twin_with_audits_and_never_both(wait):
    with_twins(wait, adopted=False)
    run(zone=0, **reviewed())
    with pytest.raises(RefusedError, match="cover for each other"):
        adopt({"zone-2": DUAL | {GEMINI: "off", COPILOT: "off"}})
    with pytest.raises(RefusedError, match="primary lane, codex"):
        adopt({"zone-2": {CODEX: "off"}})
    table = changes.adopt({f"zone-{zone}": {GEMINI: "off"} for zone in (0, 1, 2)}, "ada").table
    assert [(audit.profile, audit.dial, audit.value) for audit in table.audits] == [("zone-2", GEMINI, "on")]
    assert [(cell.profile, cell.dial) for cell in table.unsupported] == [("zone-0", GEMINI)]


def test_removing_a_row_does_not_take_both_twins(wait):
    adopt({"zone-2": DUAL | {GEMINI: "off", COPILOT: "off"}, "zone-2/docs": {GEMINI: "on", COPILOT: "on"}})
    wait(1)
    run(ENOUGH, change_type="docs", **reviewed(copilot=["A"], gemini=["A"]))
    with pytest.raises(RefusedError, match="copilot and gemini would go together"):
        changes.remove_row(signed(), "zone-2/docs")


def test_a_raise_is_not_undone_once_another_lane_has_gone_on_its_cover(wait):
    adopt({"zone-2": DUAL | {GEMINI: "off"}})
    by_mistake = set_dial("zone-2", GEMINI, "on")
    changes.undo(signed(), by_mistake.number)
    raised = set_dial("zone-2", GEMINI, "on")
    with_twins(wait, adopted=False)
    set_dial("zone-2", COPILOT, "off")
    with pytest.raises(RefusedError, match="copilot went off after the raise"):
        changes.undo(signed(), raised.number)


def test_single_and_the_primary_lane_never_both_go(wait):
    adopt()
    raised = set_dial("zone-2", "post_pr_lanes", "dual")
    wait(1)
    run(ENOUGH, **reviewed(codex=["A"], gemini=["A"]))
    widen_budget()
    with pytest.raises(RefusedError, match="cover for each other"):
        ask(wishes={CODEX: "off", "post_pr_lanes": "single"})
    set_dial("zone-2", CODEX, "off")
    wait(1)
    run(ENOUGH, **reviewed(codex=["A"], gemini=["A"]))
    for attempt in (
        lambda: set_dial("zone-2", "post_pr_lanes", "single"),
        lambda: grant("post_pr_lanes", "single"),
        lambda: ask(wishes={"post_pr_lanes": "single"}),
        lambda: changes.undo(signed(), raised.number),
    ):
        with pytest.raises(RefusedError, match="primary lane, codex"):
            attempt()


def test_one_of_two_lanes_is_held_and_points_to_single(wait):
    adopt({"zone-2": DUAL})
    run(ENOUGH, **reviewed(["claude", "codex"]))
    assert (evidence(name=CLAUDE).state, evidence("zone-2", "post_pr_lanes", "single").state) == ("held", "supported")
    assert "choose single" in support_for(Board(), "", CLAUDE, "off").refusal


@pytest.mark.parametrize("adopted", [True, False])
def test_a_cut_of_all_runs_waits_for_every_row_that_it_touches(wait, adopted):
    def said(profile="", name=GEMINI):
        return support_for(Board(), profile, name, "off").text

    assert said() == "No evidence yet"
    with_twins(wait, runs=14, adopted=adopted)
    assert said() == said("zone-2") == "Needs about 8 more weeks of clean runs"
    run(28, **reviewed())
    assert (said(), said("zone-0")) == ("Supported", "No evidence yet")
    run(2, zone=None, **reviewed())
    assert (said(), said("zone-2")) == ("Supported only in zone-2", "Supported")
    assert support_for(Board(), "", GEMINI, "off").weeks == 80
    run(9, **reviewed(claude=["B"]))
    assert said(name=CLAUDE) == "Unsupported: over all its runs, it catches too much"


def test_the_lead_turns_a_lane_off_on_the_pages(wait, lead):
    with_twins(wait, runs=60)
    run(**reviewed(gemini="failed"))
    page = f"/profiles/zone-2/{GEMINI}/"
    before = cells(lead.get("/profiles/"))
    assert [before[f"Post-PR lane gemini in zone-{zone}"] for zone in (0, 2, 3)] == ["○ on", "↓ on", "× on"]
    preview = text_of(lead.get(page, {"to": "off"}))
    assert "would have saved 60k reviewer tokens and missed no finding" in preview
    assert "1 such review failed in this row's runs" in preview
    assert "In all, 1 of 61 runs gave no answer." in preview
    assert "Saved as version 2." in press(lead, page, "set", to="off")
    after = cells(lead.get("/profiles/"))
    assert (after["Post-PR lane gemini in zone-2"], after["Post-PR lane copilot in zone-2"]) == (
        "– off audited",
        "● on",
    )
    assert "zone-2, post-PR lane gemini: on → off" in text_of(lead.get("/profiles/history/"))
    assert "Post-PR lanes to run claude, codex, copilot " in text_of(lead.get("/plans/", {"zone": 2}))
    assert "claude, codex, copilot, gemini | codex |" in lead.get("/profiles.md").text


def test_the_draft_offers_each_lane_and_stores_only_those_that_go_off(wait, lead):
    with_twins(wait, adopted=False)
    assert f'name="zone-2:{GEMINI}"' in lead.get("/profiles/").text
    said = press(lead, "/profiles/", "adopt", **{f"zone-2:{GEMINI}": "off", f"zone-2:{COPILOT}": "on"})
    assert "The evidence supports lowering post-PR lane gemini in zone-2" in said
    assert Board().table.rows["zone-2"].keys() & {GEMINI, COPILOT} == {GEMINI}
