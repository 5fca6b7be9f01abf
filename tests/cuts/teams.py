"""Generated teams whose every finding is known, their records, and their replay with no database."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date

from hypothesis import Phase, settings
from hypothesis import strategies as st

from dialboard.rules.bills import Bill, BillSources
from dialboard.rules.bot_evidence import BotSwitches
from dialboard.rules.cuts import Cut
from dialboard.rules.cuts.batches import RunBatch
from dialboard.rules.cuts.cut import NO_ZONE_ROW
from dialboard.rules.cuts.past_runs import PastRuns
from dialboard.rules.cuts.sheet import read_sheet, sheet_json
from dialboard.rules.cuts.singles import BotCuts, SingleCuts
from dialboard.rules.lane_sets import loop_lanes
from dialboard.rules.prices import PriceBook
from dialboard.rules.weeks import Week
from tests.rules.cases import TABLE, case_of, sheet, totals
from tests.support import block, run_of

# Each example parses several records, so shrinking one would take many minutes.
seeded = settings(derandomize=True, deadline=None, database=None, phases=[Phase.generate])

PRIMARY = "codex"
LANES = (PRIMARY, "claude", "gemini")
LOOPS = ("plan", "post_pr")
WEEK = Week.parse("2026-W30")


@dataclass
class Look:
    """`found` is None for a review that failed. `lighter` is a shadow's look at the same pass, at low effort."""

    found: frozenset | None
    tokens: int
    lighter: "Look | None" = None


@dataclass
class Story:
    """What really happened in one run. Each loop is a list of passes, and each pass has a look for every lane."""

    zone: int | None
    on_floor: bool
    lanes: tuple
    loops: dict = field(default_factory=dict)
    qa: int | str | None = None
    qa_tokens: int = 0


@st.composite
def looks(draw, number, failures, shadows):
    tokens = draw(st.integers(1, 9)) * 1000
    if failures and draw(st.integers(0, 9)) == 9:
        return Look(None, tokens)
    # Mostly a pass has findings of its own, and sometimes it reports one of the first pass again.
    names = [f"P{number}a", f"P{number}b", f"P{number}c", "P1a"]
    found = draw(st.frozensets(st.sampled_from(names), max_size=2))
    lighter = None
    if shadows and draw(st.booleans()):
        lighter = Look(draw(st.frozensets(st.sampled_from(names), max_size=2)), draw(st.integers(1, 4)) * 500)
    return Look(found, tokens, lighter)


@st.composite
def stories(draw, failures=True, shadows=False):
    lanes = draw(st.sampled_from([LANES, LANES, LANES[:2], LANES[:1], LANES[1:]]))
    story = Story(draw(st.sampled_from([0, 1, None])), draw(st.integers(0, 5)) == 5, lanes)
    for loop in LOOPS:
        story.loops[loop] = []
        for number in range(1, draw(st.integers(1, 3)) + 1):
            with_shadows = shadows and loop == "plan"
            story.loops[loop].append({lane: draw(looks(number, failures, with_shadows)) for lane in lanes})
    story.qa = draw(st.sampled_from([None, 0, 0, 1, 2, "unknown"]))
    story.qa_tokens = draw(st.integers(1, 9)) * 1000
    return story


def teams(**options):
    return st.lists(stories(**options), min_size=1, max_size=5)


def every_cut():
    targets = [("qa_pass", "off"), ("effort.plan_reviewer", "low")]
    for loop in LOOPS:
        targets += [(f"{loop}_lanes", "single"), (f"{loop}_passes", 1), (f"{loop}_passes", 2)]
        targets += [(f"{loop}_lane.{lane}", "off") for lane in LANES]
    return [Cut(name, to, profile) for name, to in targets for profile in ("", "zone-0", "zone-1")]


def some_cuts():
    return st.lists(st.sampled_from(every_cut()), min_size=1, max_size=7)


def record(story, pr=1, form="ids", **keys):
    """The story as a dial block: reviews with ids, reviews with counts, or only the lumped counts of each stage."""
    reviews = []
    lumped = defaultdict(lambda: defaultdict(lambda: defaultdict(int)))
    for loop, passes in story.loops.items():
        for number, by_lane in enumerate(passes, 1):
            for lane, look in by_lane.items():
                where = {"loop": loop, "pass": number, "lane": lane}
                has_ids = form == "ids" or (form == "mixed" and lane != PRIMARY)
                reviews.append(where | _stated(look, has_ids) | {"effort": "high"})
                if look.lighter:
                    reviews.append(where | _stated(look.lighter, has_ids) | {"effort": "low", "shadow": True})
                lumped[loop]["pass1" if number == 1 else "later"][lane] += len(look.found or ())
    findings = {loop: {stage: dict(counts) for stage, counts in stages.items()} for loop, stages in lumped.items()}
    stated = {
        "zone": story.zone,
        "surfaces": ["auth" if story.on_floor else "api"],
        "lanes": list(story.lanes),
        "passes": {loop: f"{len(passes)}/3" for loop, passes in story.loops.items()},
        "findings": findings if form == "lumped" else None,
        "reviews": None if form == "lumped" else reviews,
        "verifiers": {"frontend": "skipped", "qa_pass": "skipped" if story.qa is None else "ran"},
        "qa_findings": story.qa,
        "agents": None if story.qa is None else [{"role": "qa", "tokens": story.qa_tokens}],
    }
    return block(pr, **(stated | keys))


def _stated(look, has_ids):
    if look.found is None:
        return {"status": "failed", "tokens": look.tokens}
    return {"found": sorted(look.found) if has_ids else len(look.found), "tokens": look.tokens}


def replayable(records, book=None):
    """The single cuts and the past runs of these records, as the planner would have them."""
    by_zone = defaultdict(list)
    for text in records:
        found = case_of(run_of(text), under=None)
        by_zone[found.facts.run.effective_zone].append(found)
    every = [found for cases in by_zone.values() for found in cases]
    bill = Bill(WEEK, WEEK, BillSources({WEEK: totals(*every)}, book or PriceBook(), date(2026, 9, 1), WEEK))
    by_row = {NO_ZONE_ROW if zone is None else f"zone-{zone}": totals(*cases) for zone, cases in by_zone.items()}
    lanes = dict.fromkeys(LOOPS, loop_lanes(dict.fromkeys(LANES, 1), PRIMARY))
    singles = SingleCuts(by_row, TABLE, bill, lanes, PRIMARY, of_all_runs=True, bots=BotCuts(BotSwitches(), None))
    batches = []
    for zone, cases in by_zone.items():
        sheets = [(found.facts.run.key, read_sheet(sheet_json(sheet(found)))) for found in cases]
        batches.append(RunBatch(zone, "", sheets))
    return singles, PastRuns(batches, TABLE, singles.pricer)


def records(team, form="ids"):
    return [record(story, pr, form) for pr, story in enumerate(team, 1)]
