"""An outage, an unknown count or a restart never brings a dial-down nearer."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from dialboard.rules.scores import State, TrialCounts, score
from tests.profiles.lane_acts import DUAL, reviewed
from tests.profiles.lane_acts import LANES as FOUR_LANES
from tests.rules.cases import book, case, day, on, planned, table

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)

numbers = st.integers(0, 7)
counts = st.builds(TrialCounts, st.integers(0, 2), st.integers(0, 110), st.integers(0, 8))
histories = st.dictionaries(numbers.map(day), counts, max_size=6)
restarts = st.sets(numbers.map(day), max_size=1)
tolerances = st.sampled_from([0.05, 0.1, 0.25])


def assert_no_nearer(before, after):
    assert after.clean_runs_needed >= before.clean_runs_needed
    assert after.state is not State.SUPPORTED or before.state is State.SUPPORTED


def plus(days, when, more):
    return days | {when: days.get(when, TrialCounts()) + more}


@quick
@given(histories, tolerances, restarts, numbers.map(day), st.integers(1, 8))
@example({day(0): TrialCounts(no_answer=8), day(1): TrialCounts(clean=99)}, 0.1, set(), day(2), 1)
def test_more_runs_with_no_answer(days, tolerance, restarted, when, more):
    after = plus(days, when, TrialCounts(no_answer=more))
    assert_no_nearer(score(days, tolerance, restarted), score(after, tolerance, restarted))


@quick
@given(histories, tolerances, restarts, numbers.map(day), st.integers(1, 8))
def test_clean_runs_that_lose_their_answer(days, tolerance, restarted, when, lost):
    before, after = plus(days, when, TrialCounts(clean=lost)), plus(days, when, TrialCounts(no_answer=lost))
    assert_no_nearer(score(before, tolerance, restarted), score(after, tolerance, restarted))


@quick
@given(histories, tolerances, restarts, numbers.map(day))
def test_a_restart(days, tolerance, restarted, when):
    assert_no_nearer(score(days, tolerance, restarted), score(days, tolerance, {*restarted, when}))


LANES = ("codex", "claude", "gemini")
EVERY_DIAL = table({"zone-0": {"effort.plan_reviewer": "high"}})
ids = st.lists(st.sampled_from("ABC"), max_size=2, unique=True)


@st.composite
def damaged_records(draw):
    """A zone 0 record, and the same with one count failed or unknown."""
    used, lanes = draw(st.integers(1, 3)), LANES[: draw(st.integers(1, 3))]
    keys = {
        "zone": 0,
        "lanes": list(lanes),
        "passes": {"plan": f"{used}/{draw(st.integers(used, 3))}", "post_pr": "0/3"},
        "verifiers": {"frontend": "ran", "qa_pass": draw(st.sampled_from(["ran", "trimmed"]))},
    }
    slots = [(number, lane, False) for number in range(1, used + 1) for lane in lanes]
    as_list = draw(st.booleans())
    slots = [*slots, (1, "codex", True)] if as_list else [slot for slot in slots if slot[0] < 3]
    whole = {slot: draw(ids | st.integers(0, 2) if as_list else st.integers(0, 2)) for slot in slots}
    whole |= {key: draw(st.integers(0, 1)) for key in ("qa_findings", "frontend_findings")}

    def record(found):
        verified = keys | {key: found[key] for key in ("qa_findings", "frontend_findings")}
        if not as_list:
            stages = {"pass1": 1, "later": 2}
            by_stage = {s: {x: found.get((n, x, False), 0) for x in lanes} for s, n in stages.items()}
            return verified | {"findings": {"plan": by_stage}}
        reviews = [
            {"loop": "plan", "pass": number, "lane": lane, "shadow": shadow, "effort": "low" if shadow else "high"}
            | ({"status": "failed"} if (count := found[number, lane, shadow]) == "failed" else {"found": count})
            for number, lane, shadow in slots
        ]
        return verified | {"findings": None, "reviews": reviews}

    lost = {draw(st.sampled_from(list(whole))): draw(st.sampled_from(["failed", "unknown"]))}
    return record(whole), record(whole | lost)


@quick
@given(damaged_records(), st.sampled_from([None, planned(0, under=EVERY_DIAL)]))
def test_a_count_lost_from_a_record_makes_no_trial_clean_and_hides_no_run(records, plan):
    before, after = (book(on(0, case(plan, EVERY_DIAL, **keys)), EVERY_DIAL).everything() for keys in records)
    assert_none_cleaner(before, after)


def assert_none_cleaner(before, after):
    for whole, damaged in zip(before, after, strict=True):
        was, now = whole.score.counts, damaged.score.counts
        assert now.clean <= was.clean, whole
        assert now.hits + now.no_answer >= was.hits + was.no_answer, whole


def without(*lanes):
    return table({"zone-0": {f"plan_lane.{lane}": "off" for lane in lanes}})


@quick
@given(damaged_records(), st.sampled_from(LANES), st.booleans())
def test_nor_does_a_lost_count_once_a_lane_is_off(records, gone, off_at_the_time):
    then = without(gone) if off_at_the_time else without()
    before, after = (book(on(0, case(None, then, **keys)), without(gone)).everything() for keys in records)
    assert_none_cleaner(before, after)


@quick
@given(st.fixed_dictionaries(dict.fromkeys(FOUR_LANES, ids)), st.sets(st.sampled_from(FOUR_LANES)), st.booleans())
def test_a_lane_is_clean_only_if_those_that_stay_on_had_all_its_findings(found, gone, off_at_the_time):
    now = table({"zone-2": DUAL | {f"post_pr_lane.{lane}": "off" for lane in gone}})
    then = now if off_at_the_time else table({"zone-2": DUAL})
    evidence = book(on(0, case(None, then, **reviewed(**found))), now)
    for lane in set(FOUR_LANES) - gone:
        covered = set().union(*(found[other] for other in set(FOUR_LANES) - gone - {lane}))
        expected = TrialCounts(clean=1) if covered >= set(found[lane]) else TrialCounts(hits=1)
        assert evidence.cell("zone-2", f"post_pr_lane.{lane}")["off"].score.counts == expected
