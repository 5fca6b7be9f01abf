"""Whatever a lead, an orchestrator and agents do, in any order, nothing gets around the floors or the evidence."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

import hypothesis
from django.db import transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from dialboard.profiles import changes, restarts
from dialboard.profiles.board import Board
from dialboard.profiles.models import Judged, StoredPlan, Version
from dialboard.profiles.planning import rezone
from dialboard.rules.dials import dial, in_order
from dialboard.rules.floors import Surface
from dialboard.rules.scores import State
from dialboard.rules.table import RefusedError, profile_name, zone_of
from dialboard.tallies.models import Contribution, DailyTally, Tally
from postmortems import rebuild
from postmortems.models import Document, StoredRun
from tests.profiles.acts import REPO, adopt, ask, run, set_dial, signed
from tests.support import post
from tests.tallies.stored import stored_tallies

# At the highest tolerance, 15 clean runs clear a dial.
TOLERANCE, ENOUGH = 0.25, 15
FLOOR = {"plan_lanes": "dual", "post_pr_lanes": "dual", "qa_pass": "full"}
LADDERS = {
    "qa_pass": ["off", "trimmed", "full"],
    "plan_lanes": ["single", "dual"],
    "plan_passes": [1, 2, 3, 4],
    "frontend": ["off", "if_needed", "if_visible"],
    "effort.implementer": ["low", "high", "max"],
}
SETTINGS = [(name, value) for name, ladder in LADDERS.items() for value in ladder]
ROWS = ["zone-0", "zone-1", "zone-2", "zone-3", "zone-1/docs", "zone-2/docs"]
MOVES = ["plan"] * 8 + ["edit"] * 4 + ["lower", "deviate_down", "report", "exception", "undo"] * 2
MOVES += ["clean_runs", "row", "floor", "rezone", "restart", "post_again", "count_again"]


def dual(found):
    return {"pass1": {"codex": 1, "claude": 0}, "later": {"codex": 0, "claude": found}}


def full_review(found=0):
    return {
        "lanes": "dual",
        "passes": {"plan": "2/4", "post_pr": "2/4"},
        "findings": {"plan": dual(found), "post_pr": dual(0)},
        "verifiers": {"frontend": "ran", "qa_pass": "ran"},
        "qa_findings": found,
        "frontend_findings": found,
    }


def below(new, old):
    return {d.name for d in in_order(new, old) if d.rank(new.get(d.name)) < d.rank(old.get(d.name))}


def supported(board):
    return [found for found in board.evidence.everything() if found.score.state is State.SUPPORTED]


def allows(evidence, profile, name, value):
    rank = dial(name).rank
    return any((e.profile, e.dial) == (profile, name) and rank(e.target) <= rank(value) for e in evidence)


def derived():
    awaited = StoredPlan.objects.filter(awaited=True).values_list("pk")
    return stored_tallies(), set(Judged.objects.values_list()), set(awaited)


class Team(RuleBasedStateMachine):
    def __init__(self, wait, reached):
        super().__init__()
        self.wait, self.reached = wait, reached
        self.savepoint = transaction.savepoint()
        self.plans, self.named, self.floors = {}, {}, {"auth"}
        self.fresh = Counter()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    @initialize()
    def start(self):
        adopt()
        changes.set_tolerance(signed(), TOLERANCE)
        self.wait(1)

    @rule(random=st.randoms(use_true_random=True), days=st.sampled_from([0.001, 0.001, 0.001, 1, 8]))
    def anything(self, random, days):
        self.wait(days)
        self.pick = random.choice
        move = self.pick(MOVES)
        if move in ("lower", "deviate_down") and not supported(Board()):
            self.clean_runs()
        self.before = Board()
        self.evidence = supported(self.before)
        with suppress(RefusedError):
            getattr(self, move)()
        if (after := Board()).version != self.before.version:
            self.check_change(after.latest)

    def check_change(self, version):
        old, new = self.before.table, version.table
        for zone, change_type in [(zone, change_type) for zone in range(4) for change_type in ("", "docs")]:
            profile, now = old.row_for(zone, change_type), new.rows[new.row_for(zone, change_type)]
            for name in below(now, old.rows[profile]):
                self.reached[version.kind] += 1
                if version.kind == "undo":
                    assert now.get(name) == Version.objects.get(number=self.undone - 1).table.rows[profile].get(name)
                else:
                    assert allows(self.evidence, profile, name, now.get(name))
                    assert self.fresh[profile] >= ENOUGH
        if version.kind in ("down", "add_row"):
            self.fresh[version.profile] = 0

    def check_plan(self, item, stored, rezoned=False):
        plan, earlier, table = stored.plan, self.plans.get(item), self.before.table
        self.plans[item] = stored
        if self.named[item] & self.floors:
            self.reached["floor"] += 1
            assert plan.zone <= 1
            assert plan.dials.items() >= FLOOR.items()
        exceptions = table.in_force(timezone.now())
        own = {e.dial: e.value for e in exceptions if e.item == item}
        if earlier and not (rezoned and plan.zone > earlier.plan.zone):
            self.reached["asked again"] += 1
            assert plan.zone <= earlier.plan.zone
            for name in below(plan.dials, earlier.plan.dials):
                assert name in own
                assert not below({name: plan.dials.get(name)}, {name: own[name]})
        excepted = own.keys() | {e.dial for e in exceptions if e.profile == plan.profile}
        for name in below(plan.dials, table.rows[plan.origin]) - excepted:
            self.reached["deviation down"] += 1
            assert any(allows(self.evidence, row, name, plan.dials.get(name)) for row in (plan.origin, plan.profile))

    def ask(self, item, zone, surfaces, change_type, wishes):
        stored = ask(item, zone, surfaces, change_type, wishes)
        self.named[item] = self.named.get(item, set()) | set(surfaces)
        self.check_plan(item, stored)

    def plan(self):
        pick = self.pick
        wishes = dict(pick([*SETTINGS, *(("zone", zone) for zone in range(4))]) for _ in range(pick([0, 0, 1, 2])))
        self.ask(
            pick("1234"), pick([0, 1, 2, 2, 3, 3]), pick([[], [], ["auth"], ["infra"]]), pick(["", "docs"]), wishes
        )

    def deviate_down(self):
        if self.evidence:
            found = self.pick(self.evidence)
            item, surfaces = str(self.pick([1, 2, *range(5, 12)])), self.pick([[], [], ["auth"]])
            self.ask(item, zone_of(found.profile), surfaces, found.profile[7:], {found.dial: found.target})

    def rezone(self):
        if self.plans:
            item = self.pick(list(self.plans))
            self.check_plan(item, rezone(self.plans[item], self.pick(range(4)), "ada", "why"), rezoned=True)

    def edit(self):
        set_dial(self.pick(list(self.before.table.rows)), *self.pick(SETTINGS))

    def lower(self):
        if self.evidence:
            found = self.pick(self.evidence)
            set_dial(found.profile, found.dial, self.pick([found.target, dial(found.dial).ladder[0]]))

    def undo(self):
        self.undone = self.pick([*changes.undoable(self.before)] * 9 + [*range(1, self.before.version + 1)])
        changes.undo(signed(), self.undone)

    def exception(self):
        name, to = self.pick(SETTINGS)
        subject = self.pick([{"profile": self.pick(ROWS)}, {"repo": REPO, "item": self.pick("1234")}])
        changes.grant_exception(signed(), dial(name), to, self.pick([1, 30]), **subject)

    def row(self):
        zone = self.pick([1, 2])
        if profile_name(zone, "docs") in self.before.table.rows:
            changes.remove_row(signed(), profile_name(zone, "docs"))
        else:
            changes.add_row(signed(), zone, "docs")

    def floor(self):
        changes.set_surface(signed(), "infra", Surface(floor=True))
        self.floors.add("infra")
        rebuild.finish_rebuild()

    def restart(self):
        restarts.restart(self.pick(ROWS), "ada", "a new model")

    def clean_runs(self):
        self.wait(1)
        zone, change_type = self.pick([0, 1, 2, 2]), self.pick([None, "docs"])
        run(ENOUGH, zone=zone, change_type=change_type, **full_review())
        self.fresh[Board().table.row_for(zone, change_type)] += ENOUGH

    def report(self):
        """One run, perhaps dated ahead, with a hit, an outage or an unknown count."""
        pick, before = self.pick, self.distances()
        when = timezone.now() + pick([0, 1]) * timedelta(hours=6)
        review = full_review(pick([1, "failed", "unknown"]))
        run(zone=pick(range(4)), item=pick("1234"), finished_at=when.isoformat(), **review)
        self.check_no_nearer(before)

    def post_again(self):
        before = self.distances()
        texts = [
            bytes(body).decode() + self.pick(["", "\n"]) for body in Document.objects.values_list("body", flat=True)
        ]
        post(*texts[-5:], at=timezone.now())
        self.check_no_nearer(before)

    def distances(self):
        return {(e.profile, e.dial, e.target): e.score.clean_runs_needed for e in Board().evidence.everything()}

    def check_no_nearer(self, before):
        after = self.distances()
        assert [cell for cell in before if cell[1] in LADDERS and after[cell] < before[cell]] == []

    def count_again(self):
        self.reached["rebuild"] += 1
        kept = derived()
        for model in Tally, DailyTally, Contribution, Judged, StoredRun:
            model.objects.all().delete()
        rebuild.request_rebuild()
        rebuild.finish_rebuild()
        assert derived() == kept


def test_no_sequence_gets_around_a_floor_or_the_evidence(wait, settings):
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
    assert min(reached[kind] for kind in ("down", "undo", "deviation down", "floor", "asked again", "rebuild")) > 0, (
        reached
    )
