"""Whatever is done in any order, each plan keeps enough lanes, and one of two that cover for each other."""

from collections import Counter
from contextlib import suppress

import hypothesis
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from dialboard.profiles import changes, trials
from dialboard.profiles.board import Board
from dialboard.profiles.planning import rezone
from dialboard.rules.cuts import Cut
from dialboard.rules.dials import LaneDial, dial
from dialboard.rules.planner import make_plan
from dialboard.rules.plans import PlanRequest
from dialboard.rules.table import RefusedError
from dialboard.tallies.scope import Scope
from tests.profiles.acts import REPO, adopt, ask, run, set_dial, signed
from tests.profiles.lane_acts import CLAUDE, CODEX, COPILOT, DUAL, GEMINI, LANES, reviewed, widen_budget

# At the highest tolerance, 15 clean runs clear a dial.
TOLERANCE, ENOUGH = 0.25, 15
ZONES = (2, 3)
ALIKE = DUAL | {"frontend": "off", "qa_pass": "off"}
TWINS = {"copilot", "gemini"}
DOWN = [(name, "off") for name in (CLAUDE, CODEX, COPILOT, COPILOT, GEMINI, GEMINI)] + [("post_pr_lanes", "single")]
MOVES = ["lower"] * 5 + ["plan"] * 5 + ["raise_again", "undo", "exception", "trial", "row"] * 2 + ["rezone", "runs"]


class Team(RuleBasedStateMachine):
    """Copilot and gemini always report the same finding, and no other lane does."""

    def __init__(self, wait, reached):
        super().__init__()
        self.wait = wait
        self.reached = reached
        self.savepoint = transaction.savepoint()
        self.plans = {}

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    @initialize()
    def start(self):
        adopt({"zone-2": ALIKE, "zone-3": ALIKE})
        changes.set_tolerance(signed(), TOLERANCE)
        widen_budget()
        self.runs()

    @rule(random=st.randoms(use_true_random=True), days=st.sampled_from([0.001, 0.001, 0.001, 4]))
    def anything(self, random, days):
        self.wait(days)
        self.pick = random.choice
        self.table = Board().table
        move = self.pick(MOVES)
        with suppress(RefusedError):
            getattr(self, move)()
            self.reached[move] += 1
        self.check_every_row()

    def check_every_row(self):
        board = Board()
        for profile in board.table.rows:
            for surfaces, audit in ([], False), ([], True), (["auth"], False):
                request = PlanRequest(REPO, "new", int(profile[5]), frozenset(surfaces), profile[7:])
                self.check(make_plan(board.table, request, board.scores, board.now, audit, None, board.lanes))

    def check(self, plan):
        lanes = set(plan.lanes["post_pr"])
        off = {lane for lane in LANES if plan.dials.get(f"post_pr_lane.{lane}") == "off"}
        assert lanes.isdisjoint(off)
        assert not off >= TWINS
        if plan.floors:
            self.reached["floor"] += 1
            assert lanes == set(LANES)
        if plan.dials["post_pr_lanes"] == "dual":
            assert len(lanes) >= 2
            assert lanes == set(LANES) - off
        else:
            assert lanes == {"codex"}
        for name in plan.audited:
            if isinstance(dial(name), LaneDial):
                self.reached["audit"] += 1
                assert dial(name).lane in lanes

    def any_row(self):
        return self.pick([profile for profile in self.table.rows if int(profile[5]) in ZONES])

    def runs(self):
        self.wait(1)
        for zone in ZONES:
            for change_type in (None, "docs"):
                run(ENOUGH, zone=zone, change_type=change_type, **reviewed(copilot=["A"], gemini=["A"]))

    def lower(self):
        set_dial(self.any_row(), *self.pick(DOWN))

    def raise_again(self):
        audit = self.pick(self.table.audits or [None])
        if audit:
            set_dial(self.table.row_for(int(audit.profile[5]), audit.profile[7:]), audit.dial, audit.value)

    def undo(self):
        changes.undo(signed(), self.pick([*changes.undoable(Board())] or [1]))

    def exception(self):
        name, to = self.pick(DOWN)
        item = self.pick([*self.plans, None])
        if item is None:
            changes.grant_exception(signed(), dial(name), to, 3, profile=self.any_row())
        else:
            changes.grant_exception(signed(), dial(name), to, 3, repo=REPO, item=item)
            self.keep(item, ask(item, self.plans[item].plan.zone))

    def trial(self):
        cuts = [Cut(*self.pick(DOWN), self.pick(["", self.any_row()])) for _ in range(self.pick([1, 2]))]
        trials.start_trial(cuts, Scope(), trials.TrialTerms(3, "ada", "to save money"))

    def row(self):
        zone = self.pick(ZONES)
        if f"zone-{zone}/docs" in self.table.rows:
            changes.remove_row(signed(), f"zone-{zone}/docs")
        else:
            changes.add_row(signed(), zone, "docs")

    def plan(self):
        item = self.pick("123456")
        wishes = dict(self.pick([*DOWN, ("zone", 2), ("zone", 3)]) for _ in range(self.pick([0, 1, 1, 2])))
        surfaces = self.pick([[], [], [], ["auth"]])
        self.keep(item, ask(item, self.pick(ZONES), surfaces, self.pick(["", "docs"]), wishes))

    def rezone(self):
        if self.plans:
            item = self.pick(list(self.plans))
            self.keep(item, rezone(self.plans[item], self.pick(ZONES), "ada", "why"))

    def keep(self, item, stored):
        self.plans[item] = stored
        self.check(stored.plan)


def test_no_sequence_takes_too_many_lanes(wait, settings):
    settings.SECRET_KEY = "so that the same items are audited"
    reached = Counter()
    quick = hypothesis.settings(
        max_examples=6,
        stateful_step_count=40,
        deadline=None,
        database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate],
    )
    run_state_machine_as_test(hypothesis.seed(1)(lambda: Team(wait, reached)), settings=quick)
    assert min(reached[kind] for kind in ("lower", "plan", "exception", "trial", "row", "floor", "audit")) > 0, reached
