import pytest
from django.core.management import CommandError, call_command

from dialboard.studies.models import Registration, StoredStudy
from dialboard.studies.runner.journal import Journal
from dialboard.studies.scoring.reading import read_study
from dialboard.studies.scoring.scores import score
from tests.studies.runner.histories import numbered
from tests.studies.runner.shop import at, finds

ONE_ROUND = [(case, lane) for case in ("rounding", "race", "clean") for lane in ("heron", "wren")]


def test_a_run_writes_the_file_stores_the_study_and_says_where_to_look(run, trial, lead):
    trial.write_spec("repeats: 2")
    printed = run()
    stored = StoredStudy.objects.get()
    assert trial.calls == ONE_ROUND * 2
    assert "wren caught the most: 4 of 4 defects" in printed
    assert f"http://127.0.0.1:8000/studies/{stored.pk}/" in printed
    assert bytes(stored.body) == trial.out.read_bytes()
    assert (stored.scorer, stored.scores.ignored_keys) == ("location", [])
    assert stored.scores.lanes["heron"].controls.flagged == 2
    assert "wren caught the most" in lead.get(stored.get_absolute_url()).text


def test_running_again_makes_no_review_and_no_second_study(run, trial):
    run()
    before = trial.out.read_bytes()
    trial.out.unlink()
    trial.edit_spec("lanes:", "# A remark is no change.\nlanes:")
    assert "Reviews made: 6 of 6" in run()
    assert (trial.calls, trial.out.read_bytes(), StoredStudy.objects.count()) == (ONE_ROUND, before, 1)


def test_a_dry_run_counts_what_is_left_and_keeps_nothing(run, trial):
    before = set(trial.folder.iterdir())
    assert "It would make 6 reviews." in run("--dry-run", "--register")
    assert (set(trial.folder.iterdir()), Registration.objects.count()) == (before, 0)
    trial.script(heron={"race": {"exit": 3}})
    run()
    assert "It would make 0 reviews." in run("--dry-run")
    assert "It would make 1 review." in run("--dry-run", "--retry-failed")


@pytest.mark.parametrize("more", [[], ["--dry-run"]])
def test_a_patch_that_no_longer_applies_stops_everything(run, trial, more):
    trial.history.commit("Move on", {"shop.py": numbered(40, l30="other")})
    with pytest.raises(CommandError, match=r"study.yaml: line 6: case “clean”.*does not apply"):
        run(*more)
    assert (trial.calls, trial.journal.exists()) == ([], False)


def test_a_log_shows_progress_and_the_case_page_shows_a_failure(trial, lead, capsys):
    trial.script(wren={"always": {"cost_usd": 1}, "race": {"exit": 3}})
    call_command("study", "run", str(trial.spec), "--out", str(trial.out))
    progress = capsys.readouterr().err.splitlines()
    assert progress[0] == "Reviewing: 1 of 6"
    assert progress[4:] == [
        "wren failed on race: exited with 3",
        "Reviewing (at least $2.00): 5 of 6",
        "Reviewing (at least $3.00): 6 of 6",
    ]
    assert "exited with 3" in lead.get(f"/studies/{StoredStudy.objects.get().pk}/cases/?case=race").text


def test_jobs_run_side_by_side(run, trial):
    trial.edit_spec("format: json", "format: json, timeout: 60")
    waiting = {"always": {"wait_for_calls": 3}}
    trial.script(heron=waiting, wren=waiting)
    run("--jobs", 3)
    assert [review["status"] for review in trial.reviews] == ["ok"] * 6


def test_a_failed_review_is_finished_until_it_is_retried_and_both_attempts_are_paid_for(run, trial):
    trial.script(wren={"always": {"cost_usd": 1}, "race": {"exit": 3}})
    assert "wren failed 1 review. On race: exited with 3" in run()
    first = StoredStudy.objects.get()
    trial.script(wren={"always": {"cost_usd": 1}})
    run()
    assert (len(trial.calls), first.scores.lanes["wren"].failed_reviews, first.scores.ignored_keys) == (6, 1, [])
    run("--retry-failed")
    stored = StoredStudy.objects.get()
    wren = stored.scores.lanes["wren"]
    assert trial.calls[6:] == [("race", "wren")]
    assert (stored.pk, wren.caught, wren.failed_reviews, wren.spent.cost_usd) == (first.pk, 2, 0, 4)
    assert (stored.cases.count(), stored.laneresult_set.get(lane="wren").caught) == (3, 2)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("lanes:", "repeats: 2\nlanes:", "the study: “repeats” was 1, and is 2"),
        ("wren], format", "wren, -v], format", "lane “wren”: “command”"),
        ("  heron:", "  stork:", "lane “heron” is gone\n- lane “stork” is new"),
        ("patch: clean.diff", "patch: race.diff", "case “clean” has other code to review"),
        ("lines: 20", "lines: 19-21", "case “race”: “defects” has changed\n.*`study judge`"),
        ("lanes:", "judge: lead\nlanes:", "the judge: “kind”"),
    ],
)
def test_a_changed_spec_is_refused_with_what_changed(run, trial, old, new, said):
    trial.script(heron={"always": {"tokens": 10}})
    run("--max-tokens", 10)
    journal = trial.journal.read_bytes()
    trial.edit_spec(old, new)
    with pytest.raises(CommandError, match=said):
        run()
    assert (len(trial.calls), trial.journal.read_bytes()) == (1, journal)


def test_a_base_that_has_moved_is_named_so_that_it_can_be_pinned(run, trial):
    base = trial.history.git("rev-parse", "main")[:12]
    run()
    trial.history.commit("Move on", {"other.py": "pass\n"})
    with pytest.raises(CommandError, match=f"Its base was {base}"):
        run()
    trial.edit_spec("base: main", f"base: '{base}'")
    assert "Reviews made: 6 of 6" in run()


def test_a_spec_may_change_until_the_first_review(run, trial):
    run("--max-usd", 0)
    trial.edit_spec("  heron:", "  stork:")
    run()
    assert StoredStudy.objects.get().lanes == ["stork", "wren"]


@pytest.mark.parametrize("name", ["study.jsonl", "study.jsonl.journal"])
def test_anothers_file_is_never_overwritten(run, trial, name):
    (trial.folder / name).write_text("my notes")
    with pytest.raises(CommandError, match="another --out"):
        run()
    assert ((trial.folder / name).read_text(), trial.calls) == ("my notes", [])


def test_the_runs_own_file_is_kept_once_someone_has_edited_it(run, trial):
    run()
    edited = trial.out.read_text().replace('"gating": true', '"gating": false')
    trial.out.write_text(edited)
    with pytest.raises(CommandError, match="edited since"):
        run()
    assert trial.out.read_text() == edited


def test_two_runs_never_share_a_journal(run, trial):
    with Journal(trial.out).locked(), pytest.raises(CommandError, match="Another run"):
        run()
    assert trial.calls == []


def test_only_the_review_on_a_torn_last_line_is_made_again(run, trial):
    run()
    trial.out.unlink()
    *whole, last_review, _ = trial.journal.read_bytes().splitlines(keepends=True)
    trial.journal.write_bytes(b"".join(whole) + last_review[:40])
    run()
    run()
    assert trial.calls == [*ONE_ROUND, ("clean", "wren")]


def test_a_damaged_line_is_named(run, trial):
    run()
    trial.journal.write_bytes(trial.journal.read_bytes().replace(b'"entry":"reviewed"', b"\0", 1))
    with pytest.raises(CommandError, match=r"Line 2 of .* is damaged"):
        run()


def test_odd_answers_still_make_a_file_that_can_be_scored(run, trial):
    odd = finds(at(10, "\u2028<b>\x1b[2J\0" + "é" * 900)) | {"verdict": "error"}
    many = finds(*[at(20, f"Number {number}") for number in range(600)])
    trial.script(heron={"rounding": odd, "race": many, "clean": {"findings": None}}, wren={"clean": {"verdict": "-"}})
    assert "\x1b" not in run()
    heron = score(read_study(trial.out.read_bytes())).lanes["heron"]
    assert (heron.caught, heron.partial_reviews, heron.failed_reviews) == (2, 1, 1)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["--jobs", "0"], "from 1 to 64"),
        (["--max-usd", "nan"], "an amount"),
        (["--max-tokens", "1.5"], "a whole number"),
        (["--out", "."], "the name of a file"),
        (["--baseline", "wren"], "goes with --register"),
        (["--register", "--candidate", "owl"], "no lane “owl”"),
        (["--register", "--candidate", "wren", "--baseline", "Wren"], "another lane"),
    ],
)
def test_bad_options(run, trial, more, said):
    with pytest.raises(CommandError, match=said):
        run(*more)
    assert trial.calls == []
