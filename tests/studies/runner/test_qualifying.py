import pytest
from django.core.management import CommandError, call_command

from dialboard.studies.models import Registration, StoredStudy
from tests.studies.runner.shop import BY_COMMAND

PAID = {"always": {"cost_usd": 1}}


def test_the_rule_is_frozen_before_the_first_review_and_settled_after_the_last(run, trial):
    trial.script(heron=PAID, wren=PAID)
    run("--register", "--max-usd", 0)
    assert (str(Registration.objects.get()), trial.calls) == ("wren against heron", [])
    run("--register", "--max-usd", 4)
    assert Registration.objects.get().is_open
    assert "QUALIFIED: wren caught 2 verified defects that heron missed" in run()
    assert "QUALIFIED" in run("--register")
    assert Registration.objects.get().study == StoredStudy.objects.get()


def test_naming_one_of_two_lanes_gives_the_other_its_part(run):
    assert "STOP: heron caught 0" in run("--register", "--baseline", "WREN", "--min-severity", "high")
    assert StoredStudy.objects.get().min_severity == "high"


def test_a_rule_can_be_neither_added_nor_changed_once_there_are_reviews(run, trial):
    run("--register", "--new-defects", 3)
    with pytest.raises(CommandError, match="registered another rule"):
        run("--register")
    with pytest.raises(CommandError, match="its verdict is for good"):
        run("--register", "--new-defects", 3, out=trial.folder / "second.jsonl")
    run(out=trial.folder / "second.jsonl")
    with pytest.raises(CommandError, match="before the first review"):
        run("--register", out=trial.folder / "second.jsonl")
    assert Registration.objects.count() == 1


def test_results_that_were_seen_before_settle_nothing(run, trial):
    run()
    assert "wren's results were stored before it" in run("--register", out=trial.folder / "second.jsonl")
    assert Registration.objects.get().is_open


def test_a_dry_run_warns_of_failed_reviews_and_registers_nothing(run):
    assert "If wren fails a review, it can't qualify" in run("--register", "--dry-run")
    assert not Registration.objects.exists()


def test_a_failed_review_of_the_baseline_does_not_hold_the_verdict_back(run, trial):
    trial.script(heron={"clean": {"exit": 1}})
    assert "The baseline did not complete 1 of the cases" in run("--register")
    assert Registration.objects.get().verdict.result == "QUALIFIED"


def test_a_failed_review_stops_the_candidate_and_the_verdict_outlives_a_retry(run, trial):
    trial.script(wren={"clean": {"exit": 1}})
    assert "The candidate did not complete 1 of its reviews" in run("--register")
    trial.script()
    assert "keeps the verdict" in run("--retry-failed")
    registration = Registration.objects.get()
    assert (registration.verdict.result, registration.study.scores.lanes["wren"].failed_reviews) == ("STOP", 1)
    assert StoredStudy.objects.count() == 2


def test_the_defects_of_an_open_registration_are_frozen(run, trial):
    trial.write_spec(BY_COMMAND)
    (trial.folder / "judge-is-down").touch()
    assert "2 findings are not judged" in run("--register")
    trial.edit_spec("lines: 20", "lines: 19-21")
    with pytest.raises(CommandError, match="froze the judge and the defects"):
        run(action="judge")
    call_command("study", "withdraw", str(Registration.objects.get().pk))
    assert "was withdrawn" in run(action="judge")
