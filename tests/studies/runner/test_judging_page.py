import re

import pytest

from dialboard.studies.models import Judgement, Judging, Registration, StoredStudy
from tests.studies.runner.shop import BY_COMMAND, at, finds


@pytest.fixture(autouse=True)
def judged_by_the_lead(trial):
    trial.write_spec("judge: lead")


def page_of(client, case):
    return client.get(Judging.objects.first().get_absolute_url(), {"case": case}).text


def fields_on(page):
    return list(dict.fromkeys(re.findall(r'name="(finding-\w+)"', page)))


def judge(client, case, *values):
    """Give every finding of a case the same answer."""
    fields = dict.fromkeys(fields_on(page_of(client, case)), values)
    return client.post(f"{Judging.objects.first().get_absolute_url()}?case={case}", {"form": "judge"} | fields)


def wren():
    return StoredStudy.objects.first().scores.lanes["wren"]


def test_the_page_is_the_same_whichever_lane_said_what(run, trial, lead):
    findings = [at(line, f"<b>At {line}</b>", severity="critical") for line in range(1, 9)]
    pages = []
    for first, second in ((findings[:3], findings[2:]), (findings[::-1], [])):
        trial.script(heron={"rounding": finds(*first) | {"verdict": "reject"}}, wren={"rounding": finds(*second)})
        run(out=trial.folder / f"{len(pages)}.jsonl")
        pages.append(page_of(lead, 1))
        StoredStudy.objects.all().delete()
    assert fields_on(pages[0]) == fields_on(pages[1])
    assert (len(fields_on(pages[0])), pages[0].count("&lt;b&gt;At ")) == (8, 8)
    assert not re.search(r"\b(heron|wren|critical|high|reject)\b", pages[0])


def test_the_cases_page_does_not_tell_whose_finding_is_waiting(run, lead):
    run()
    page = lead.get(f"/studies/{StoredStudy.objects.get().pk}/cases/?case=rounding").text
    assert "not judged" in page
    assert "Rounds twice here" not in page


def test_each_judgement_rescores_the_study_at_the_same_address(run, lead):
    assert "Judge 3 findings at" in run()
    stored = StoredStudy.objects.get()
    assert (stored.scorer, wren().not_judged, wren().false_findings) == ("lead", 2, 0)
    assert "Judge them" in lead.get(stored.get_absolute_url()).text
    assert judge(lead, 1, "defect-d1").url.endswith("?case=2")
    judge(lead, 2, "none")
    assert (wren().caught, wren().false_findings, wren().not_judged) == (1, 1, 0)
    judge(lead, 2, "undecided")
    assert (wren().caught, wren().false_findings, wren().not_judged) == (1, 0, 1)
    assert StoredStudy.objects.get() == stored
    assert b'"matches": ["d1"]' in lead.get(f"/studies/{stored.pk}.jsonl").getvalue()


def test_judgements_outlive_a_rerun_and_the_study_but_not_their_defects(run, trial, lead):
    run()
    judge(lead, 1, "defect-d1")
    judge(lead, 2, "defect-d1")
    stale = fields_on(page_of(lead, 2))
    StoredStudy.objects.all().delete()
    run()
    assert (wren().caught, trial.out.read_text().count('"matches": ["d1"]')) == (2, 2)
    trial.edit_spec("title: No lock", "title: Another fault")
    run(action="judge")
    assert (wren().caught, wren().not_judged) == (1, 1)
    answer = lead.post(Judging.objects.get().get_absolute_url(), {"form": "judge", stale[0]: "none"})
    assert "The study changed after you opened the page" in answer.text


def test_the_lead_finishes_what_another_judge_left_and_the_scorer_says_so(run, trial, lead):
    trial.write_spec(BY_COMMAND)
    (trial.folder / "judge-is-down").touch()
    run()
    judge(lead, 1, "none")
    (trial.folder / "judge-is-down").unlink()
    run()
    assert (StoredStudy.objects.get().scorer, wren().caught, wren().false_findings) == ("judge/v1 + lead", 1, 1)


def test_the_lead_settles_a_registration_and_later_judgements_leave_it_alone(run, lead):
    run("--register")
    for case, value in ((1, "defect-d1"), (2, "defect-d1"), (3, "none")):
        assert "Settle it for good" not in page_of(lead, case)
        judge(lead, case, value)
    assert "Settle it for good" in page_of(lead, 1)
    assert not re.search(r"heron|wren", page_of(lead, 1))
    lead.post(
        Judging.objects.get().get_absolute_url(), {"form": "verdict", "registration": Registration.objects.get().pk}
    )
    judge(lead, 1, "none")
    registration = Registration.objects.get()
    assert (registration.verdict.result, registration.study.scores.lanes["wren"].caught) == ("QUALIFIED", 2)
    assert wren().caught == 1


@pytest.mark.parametrize("values", [["defect-d9"], ["defect-d1", "none"], ["\0"]])
def test_a_choice_that_the_page_does_not_offer_is_refused(run, lead, values):
    run()
    assert "Refused" in judge(lead, 1, *values).text
    assert not Judgement.objects.exists()


def test_only_a_lead_judges(run, viewer):
    run()
    assert viewer.get(Judging.objects.get().get_absolute_url()).status_code == 403


def test_a_judgement_reaches_every_run_that_had_the_finding(run, trial, lead):
    run()
    run(out=trial.folder / "second.jsonl")
    judge(lead, 1, "defect-d1")
    assert [stored.scores.lanes["wren"].caught for stored in StoredStudy.objects.all()] == [1, 1]
