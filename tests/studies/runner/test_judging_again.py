import pytest
from django.core.management import CommandError

from dialboard.studies.models import StoredStudy
from tests.studies.runner.shop import BY_COMMAND, at, finds


def test_corrected_defects_revise_the_study_with_no_new_review(run, trial):
    trial.script(heron={"race": finds(at(15))})
    run()
    trial.edit_spec("lines: 20", "lines: 17-20")
    run(action="judge")
    assert StoredStudy.objects.get().scores.lanes["heron"].caught == 1
    assert "Reviews made: 6 of 6" in run()
    assert len(trial.calls) == 6


def test_another_judge_makes_another_study_and_is_paid_once(run, trial):
    trial.script(heron={"race": finds(at(20, "Right place, wrong reason"))})
    run()
    trial.write_spec(BY_COMMAND)
    run("--jobs", 2, action="judge")
    run(action="judge")
    run()
    caught = {stored.scorer: stored.scores.lanes["heron"].caught for stored in StoredStudy.objects.all()}
    assert caught == {"location": 1, "judge/v1": 0}
    assert (len(trial.calls), len(trial.lines_of("questions"))) == (6, 2)


def test_what_the_judge_failed_is_not_false_and_is_asked_again(run, trial):
    trial.write_spec(BY_COMMAND)
    (trial.folder / "judge-is-down").touch()
    printed = run()
    wren = StoredStudy.objects.get().scores.lanes["wren"]
    assert "The judge failed 2 cases. On race: exited with 1: no credit" in printed
    assert "No catch is known yet" in printed
    assert "got past every lane" not in printed
    assert "lower bounds" in printed
    assert (wren.caught, wren.false_findings, wren.not_judged) == (0, 0, 2)
    (trial.folder / "judge-is-down").unlink()
    run()
    assert (StoredStudy.objects.get().scores.lanes["wren"].caught, len(trial.calls)) == (2, 6)


def test_judging_again_needs_the_same_reviews(run, trial):
    with pytest.raises(CommandError, match="There is no"):
        run(action="judge")
    run()
    trial.write_spec("repeats: 2")
    with pytest.raises(CommandError, match="“repeats” was 1"):
        run(action="judge")
