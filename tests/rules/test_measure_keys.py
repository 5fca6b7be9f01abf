from dataclasses import dataclass

import pytest

from dialboard.figures.acceptance import ReworkMeasure
from dialboard.figures.caps import CapMeasure
from dialboard.figures.cost_measures import TokensMeasure
from dialboard.figures.lanes import LaneMeasure
from dialboard.rules.measure_keys import Measure, read_measure
from dialboard.rules.table_measures import CarriedMeasure, TrialMeasure
from dialboard.rules.yields import Result
from postmortems.parsing.vocabulary import Stage


@pytest.mark.parametrize(
    ("measure", "text"),
    [
        (LaneMeasure("plan", Stage.PASS1, "codex", "findings"), "lane/plan/pass1/codex/findings"),
        (LaneMeasure("security", Stage.LATER, "4", "passes"), "lane/security/later/4/passes"),
        (TokensMeasure("qa_pass", None, "", "spent"), "tokens/qa_pass///spent"),
        (CapMeasure("plan", 3, "reached"), "cap/plan/3/reached"),
        (ReworkMeasure(), "rework_commits"),
        (TrialMeasure("plan_passes", 1, Result.CLEAN, 3), "trial/plan_passes/1/clean/3"),
        (TrialMeasure("qa_pass", "off", Result.HIT), "trial/qa_pass/off/hit"),
        (CarriedMeasure(2, "", "qa_pass", "off", Result.HIT), "carried/2//qa_pass/off/hit"),
    ],
)
def test_a_measure_is_read_back_from_its_text(measure, text):
    assert (str(measure), read_measure(text)) == (text, measure)


@pytest.mark.parametrize(
    "text", ["", "nothing/plan", "lane/plan", "lane/plan/pass9/codex/findings", "cap/plan/x/low", "runs/all/more"]
)
def test_other_text_is_no_measure(text):
    assert read_measure(text) is None


def test_two_kinds_cannot_share_a_topic():
    with pytest.raises(TypeError, match="same topic, lane"):

        @dataclass(frozen=True)
        class Twin(Measure):
            topic = "lane"
