"""The replay of every set of bots, against each way in which a generated team's doubts could turn out."""

import random
from dataclasses import dataclass
from itertools import combinations, product

import pytest
from django.utils import timezone

from dialboard.profiles.cutting import CutPlanner
from dialboard.profiles.models import Cancellation
from dialboard.rules.cuts import bot_cut
from dialboard.tallies.scope import Scope
from tests.bot_cuts.acts import confirm, counts, price, pulls

PRICES = {"bugbot": 310, "claude": 620, "codex": 1240, "copilot": 2480}
PASSES = ["", "", "A", "A", "a", "B", "AB", "Ab", "C", "failed", "unknown"]


@dataclass
class Pull:
    """What each bot said in each pass, and the bots whose matches with one another are confirmed."""

    said: dict[str, list[str]]
    confirmed: list[str]

    def had(self, lane, defect):
        return any(defect in one_pass for one_pass in self.said.get(lane, []))

    def answered(self, lane):
        return "unknown" not in self.said[lane] and self.said[lane][-1] != "failed"

    def possible_misses(self, defect, going, off):
        """Each number of findings that may be lost. A bot's finding gets a label, and equal labels are one defect."""
        holders = [lane for lane in self.said if self.had(lane, defect)]
        staying = self.said.keys() - going - off
        misses = set()
        if any("unknown" in self.said[lane] for lane in staying):
            misses.add(0)
        for labels in product(range(len(holders)), repeat=len(holders)):
            label_of = dict(zip(holders, labels, strict=True))
            if len({label_of[lane] for lane in holders if lane in self.confirmed}) > 1:
                continue
            lost = {label_of[lane] for lane in holders if lane in going}
            kept = {label_of[lane] for lane in holders if lane in staying}
            misses.add(len(lost - kept))
        return misses

    def missed(self, going, off):
        by_defect = [self.possible_misses(defect, going, off) for defect in "ABC"]
        return sum(map(min, by_defect)), sum(map(max, by_defect))


def stored_team(seed):
    chance = random.Random(seed)
    team = []
    for _ in range(30):
        said = {}
        for lane in chance.sample(sorted(PRICES), chance.randint(1, 4)):
            said[lane] = chance.choices(PASSES, k=chance.randint(1, 3))
        pull = Pull(said, confirmed=chance.sample(sorted(said), chance.randint(1, len(said))))
        stored = pulls(**{lane: "/".join(passes) for lane, passes in said.items()})
        confirm(*pull.confirmed, only=stored)
        team.append(pull)
    price(**PRICES)
    return team


@pytest.mark.parametrize(("seed", "off"), [(1, set()), (2, set()), (3, {"codex"}), (4, {"bugbot", "claude"})])
def test_every_set_of_bots(wait, seed, off):
    team = stored_team(seed)
    for lane in off:
        Cancellation.objects.create(lane=lane, at=timezone.now())
    planner = CutPlanner(Scope())
    on = sorted(PRICES.keys() - off)
    for size in range(1, len(on) + 1):
        for going in map(set, combinations(on, size)):
            touched = [pull for pull in team if going & pull.said.keys()]
            misses = [pull.missed(going, off) for pull in touched]
            no_answer = 0
            for pull, (_, high) in zip(touched, misses, strict=True):
                no_answer += not high and not all(map(pull.answered, going & pull.said.keys()))

            replayed = planner.replay([bot_cut(lane) for lane in going])
            assert (replayed.runs, replayed.no_answer) == (len(touched), no_answer), going
            assert replayed.missed.low == sum(low for low, _ in misses), going
            assert replayed.missed.high == sum(high for _, high in misses), going
            # The records cover three of July's 31 days.
            assert replayed.money_saved == pytest.approx(sum(PRICES[lane] for lane in going) * 3 / 31), going
            if size == 1:
                [lane] = going
                hits = sum(high > 0 for _, high in misses)
                assert counts(lane) == (hits, len(touched) - hits - no_answer, no_answer), lane
                assert planner.singles.replay(bot_cut(lane)) == replayed
