"""What must hold once the dial of docs/adding-a-dial.md exists. test_adding_a_dial.py runs this in its copy."""

from django.utils import timezone

from dialboard.profiles.models import Judged, StoredPlan
from dialboard.rules.dials import judged_dial
from tests.profiles.pages.acts import press
from tests.support import block, post, run_of, text_of

CELL = "/profiles/zone-2/secret_scan/"


def ask(client, item, zone, *surfaces):
    body = {"repo": "acme/shop", "item": item, "zone": zone, "surfaces": surfaces}
    return client.post("/api/v1/plans/", body, "application/json").json()


def scanned(pr, did="ran", **keys):
    verifiers = {"frontend": "skipped", "qa_pass": "skipped", "secret_scan": did}
    return block(pr, finished_at=timezone.now().isoformat(), verifiers=verifiers, qa_findings=None, **keys)


def evidence(client):
    entries = client.get("/api/v1/evidence/").json()
    [entry] = [entry for entry in entries if (entry["profile"], entry["dial"]) == ("zone-2", "secret_scan")]
    return entry


def test_every_page_and_export_opens_with_the_dial_at_its_highest(upgraded_release):
    client = upgraded_release
    table = client.get("/profiles.json").json()
    assert {row["secret_scan"] for row in table["profiles"].values()} == {"on"}
    assert len(table["provisional"]) == len(table["profiles"]) == 5
    assert table["floors"]["dials"]["secret_scan"] == "on"
    assert "always provisional" in text_of(client.get("/profiles/"))
    assert "scan for secrets always" in text_of(client.get("/profiles/history/"))
    assert "Provisional: secret" in client.get("/profiles.md").text

    pages = ["/", "/profiles/rules/", "/plans/?zone=2", "/deviations/", "/escapes/", "/replay/?dial=secret_scan", CELL]
    pages += [stored.get_absolute_url() for stored in StoredPlan.objects.all()]
    pages += [judged.run.get_absolute_url() for judged in Judged.objects.all()]
    assert [page for page in pages if client.get(page, follow=True).status_code != 200] == []
    assert not Judged.objects.filter(data__contains="secret_scan").exists()


def test_plans_have_it_and_its_floor_holds(upgraded_release):
    client = upgraded_release
    assert ask(client, "new", 3)["dials"]["secret_scan"] == "on"
    again = ask(client, "gift-cards", 2)
    assert (again["floors"], again["dials"]["secret_scan"]) == (["money"], "on")

    assert "Saved as version" in press(client, "/profiles/zone-3/secret_scan/", "set", to="off")
    assert ask(client, "trivial", 3)["dials"]["secret_scan"] == "off"
    assert ask(client, "on a floor", 3, "auth")["dials"]["secret_scan"] == "on"
    breached = post(scanned(900, "skipped", zone=1, surfaces=["auth"]), at=timezone.now()).run
    assert "secret_scan" in breached.judged.compliance.breaches


def test_only_runs_that_had_it_are_evidence_and_they_can_lower_it(upgraded_release):
    client = upgraded_release
    assert evidence(client)["trials"] == 0
    assert "can't go down" in press(client, CELL, "set", to="off")

    post(*[scanned(pr, secret_scan_findings=0) for pr in range(900, 942)], at=timezone.now())
    assert (evidence(client)["trials"], evidence(client)["state"]) == (42, "supported")
    assert "Saved as version" in press(client, CELL, "set", to="off")
    assert "never audited" in text_of(client.get("/profiles/"))
    assert judged_dial(run_of(block(judgment="Overdone: the secret scan found nothing."))) == "secret_scan"
