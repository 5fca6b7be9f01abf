import json

import pytest
from django.core.management import CommandError

from dialboard.studies.models import Registration, StoredStudy
from tests.processes import dialboard
from tests.studies.files import CASES, VIEWS, WHOLE, case, file, review


def test_score_prints_json_and_stores_nothing(study):
    printed = json.loads(study("score", VIEWS.read_bytes(), "--min-severity", "Medium", "--format", "json"))
    lane = printed["lanes"]["a"]
    assert (lane["defects"], lane["caught"], lane["neutral_findings"], lane["one_to_one"]["recall"]) == (4, 3, 2, 0.5)
    assert (printed["scorer"], printed["min_severity"], printed["view"]) == ("example/v1", "medium", "many_to_many")
    assert printed["claim"] == {"miss_rate": 0.01, "defects_needed": 299, "weeks": None}
    assert not StoredStudy.objects.exists()


def test_score_leads_with_the_conclusion(study):
    assert "scout caught the most: 2 of 4 defects" in study("score", WHOLE).split("Catch rate")[0]


def test_a_severity_that_no_repeat_gave_is_not_said_to_be_steady(study):
    body = file(case("c", "g"), review("c", "a", "g"), review("c", "a", "g", repeat=2))
    assert "| a | 0 of 1 case | 0 of 1 defect | not available |" in study("score", body, "--format", "markdown")


@pytest.mark.parametrize(("form", "shown"), [("text", "[/b]<i>"), ("markdown", r"\[/b\]\<i\>")])
def test_users_text_stays_text(study, form, shown):
    name = "[/b]<i>\x1b]0;x\x07\0!"
    printed = study(
        "score", file(case(name, "g", group=name), case("d", "g"), review("d", name), name=name), "--format", form
    )
    assert printed.count(shown) > 4
    assert not {"\x1b", "\x07", "\0"} & set(printed)


def test_a_bad_line_exits_1_with_its_cause(tmp_path):
    done = dialboard(tmp_path, "study", "add", "-", stdin=file(case("c"), review("d", "a")).decode())
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "-: line 3: there is no case “d”\n")


def test_register_then_add(study):
    assert "Registered, as" in study("register", file(*CASES), "--baseline", "codex", "--candidate", "scout")
    for opening in ("Stored at /studies/", "Already stored at /studies/"):
        printed = study("add", WHOLE, "--registration", Registration.objects.get().pk)
        assert printed.startswith(opening)
        assert "QUALIFIED: scout caught 2" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["score"], "it has no reviews"),
        (["add", "--registration", 10**30], "There is no registration"),
        (["add", "--registration", 1, "--min-severity", "high"], "its own --min-severity"),
        (["register", "--baseline", "a", "--candidate", "A"], "another lane"),
        (["register", "--baseline", "a", "--candidate", "b", "--new-defects", 0], "new_defects"),
    ],
)
def test_refusals(study, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        study(arguments[0], file(*CASES), *arguments[1:])
