"""Studies and registrations that the release stored: they open whole, and say where today's rules differ."""

import lzma

import pytest
from django.test import Client

from dialboard.accounts.models import Person, Role, Token
from dialboard.backups import restore
from dialboard.rules.table import RefusedError
from dialboard.studies import storing
from dialboard.studies.models import Registration, StoredStudy
from tests import releases
from tests.studies import first_rules
from tests.studies.acts import add, register
from tests.studies.files import case, file, finding, review
from tests.studies.first_rules import FILES, REGISTERED, ROWS
from tests.support import text_of

NOTICE = "keeps the scores and verdicts that earlier rules gave it"


@pytest.fixture
def reader(db, tmp_path):
    """A client that reads the pages and the API of the restored backup."""
    backup = tmp_path / "backup.sqlite3"
    backup.write_bytes(lzma.decompress(first_rules.BACKUP.read_bytes()))
    restore(backup, overwrite=False)
    _, secret = Token.objects.create_key(name="job", scopes=["read"])
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    client.force_login(Person.objects.create(username="viewer", role=Role.VIEWER))
    return client


def stored(name):
    return StoredStudy.objects.get(name=name)


def answer(reader, name):
    return reader.get(f"/api/v1/studies/{stored(name).pk}/").json()


def test_every_study_keeps_its_scores_and_all_of_its_pages_open(reader):
    for name, scores in first_rules.scores_by_name().items():
        study = stored(name)
        page = study.get_absolute_url()
        differs = name != "sound"
        assert answer(reader, name)["scores"] == scores
        assert ("rescored" in answer(reader, name)) is differs
        assert (NOTICE in text_of(reader.get(page))) is differs

        download = reader.get(f"/studies/{study.pk}.json").json()
        assert download.pop("rescored", None) == answer(reader, name).get("rescored")
        assert download == scores

        arms = f"a={study.pk}:{study.lanes[0]}&b={study.pk}:{study.lanes[-1]}"
        assert "On the cases that both completed" in text_of(reader.get(f"/studies/compare/?{arms}"))
        assert reader.get(f"{page}cases/?case={ROWS[name][0]['id']}").status_code == 200
        assert sum(study.cases.values_list("missed_by_all", flat=True)) == scores["missed_by_all"]
    assert text_of(reader.get("/studies/")).count("today's rules score it differently") == len(FILES) - 1


def test_rescored_has_what_todays_rules_give(reader):
    rescored = {name: answer(reader, name)["rescored"] for name in FILES.keys() - {"sound"}}
    assert rescored["money"]["scores"]["sets"]["unit"] == "usd"
    assert rescored["money"]["differences"] == ["The best sets of lanes are (scout), not (codex), (scout)."]
    assert "The count of scout's catches is 0, not 2." in rescored["approval"]["differences"]
    assert rescored["unjudged"]["scores"]["lanes"]["codex"]["precision"] == 1
    assert rescored["refused"]["scores"] is None
    assert "line 3: “caught” is not a key" in rescored["refused"]["refusal"]
    assert "tie: codex and scout tie" in text_of(reader.get("/studies/"))


def test_a_verdict_stays_and_todays_stands_beside_it_everywhere(reader):
    warning = "Today's rules would give STOP."
    for name in ("outage", "silence"):
        (registration,) = answer(reader, name)["registrations"]
        assert registration["verdict"]["result"] == "QUALIFIED"
        assert registration["rescored"]["verdict"]["result"] == "STOP"
        assert answer(reader, name)["rescored"]["verdicts"][str(registration["id"])]["result"] == "STOP"
        assert warning in text_of(reader.get(registration["url"]))
        assert "Next, run it" not in text_of(reader.get(registration["url"]))
        assert warning in text_of(reader.get(stored(name).get_absolute_url()))
    assert "rescored" not in answer(reader, "sound")["registrations"][0]
    assert text_of(reader.get("/studies/")).count(warning) == 2


def test_a_stored_file_is_known_again_though_its_fingerprint_has_changed(reader, study):
    for name in ("sound", "outage", "money", "approval", "unjudged"):
        assert add(FILES[name]) == stored(name)
    assert "The count of codex's false findings is 0, not 1." in study("add", FILES["unjudged"])
    for name in ("outage", "silence"):
        assert storing.load_results(Registration.objects.get(name=name), FILES[name], "lead") == (stored(name), False)
    assert StoredStudy.objects.count() == len(FILES)

    assert add(FILES["money"].replace(b'"usd": 2', b'"usd": 3')).scores.lanes["codex"].spent.cost_usd == 3


def test_results_that_the_release_saw_never_settle_a_later_registration(reader):
    storing.remove_study(stored("approval"))
    with pytest.raises(RefusedError, match="stored before the rule was registered"):
        storing.load_results(register([case("c", "g", "h")]), FILES["approval"], "lead")


def test_an_open_registration_is_known_again_and_takes_its_results(reader):
    registration = Registration.objects.get(name="open")
    assert register(REGISTERED["open"]) == registration
    catches = [finding("g", verified=True), finding("h", verified=True)]
    add(file(*REGISTERED["open"], review("later", "codex"), review("later", "scout", *catches)))
    assert Registration.objects.get(name="open").verdict.result == "QUALIFIED"


def test_the_releases_own_demo_keeps_its_scores_and_verdict(release):
    before = releases.answers()["GET /api/v1/studies/1/"]
    after = release.get("/api/v1/studies/1/").json()
    assert after["scores"] == before["scores"]
    assert after["registrations"][0]["verdict"] == before["registrations"][0]["verdict"]
    assert after["rescored"]["scores"]["sets"]["per_round"]
    assert "Both are for all of the repeats together" in text_of(release.get("/studies/1/"))


def test_the_releases_rating_of_a_shadows_finding_still_counts(upgraded_release):
    assert "1 of 1 rated finding is useful" in text_of(upgraded_release.get("/studies/shadows/scout/"))


def test_a_qualification_by_the_first_rules_says_what_cannot_be_checked(reader):
    def page_of(name):
        return text_of(reader.get(Registration.objects.get(name=name).get_absolute_url()))

    assert "took those reviews for clean" in page_of("sound")
    assert "took those reviews for clean" not in page_of("open")
