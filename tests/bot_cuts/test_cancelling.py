import pytest

from dialboard.preferences.stored import change_settings
from dialboard.profiles.board import Board
from dialboard.profiles.models import Cancellation, Escape, StoredTrial
from postmortems.decisions import decide
from postmortems.models import Document
from tests.bot_cuts.acts import confirm, latest_saving, off, press_cancel, press_trial, price, pulls, support
from tests.ledger.acts import NO_GEMINI, exceptions, reviewed
from tests.profiles.acts import ENOUGH, adopt
from tests.support import text_of

pytestmark = pytest.mark.usefixtures("wait")

TICKED = "/cuts/?cut=bots_lane.copilot:off"


@pytest.fixture
def redundant(wait):
    """Copilot and Bugbot find the same, and Codex finds nothing."""
    pulls(ENOUGH, days_ago=1, copilot="A", bugbot="A", codex="")
    confirm()
    price(copilot=310, bugbot=620)


@pytest.mark.parametrize("has_table", [False, True])
def test_a_supported_bot_is_cancelled_and_turned_back_on(redundant, lead, reader, has_table):
    if has_table:
        adopt()
    assert "Record the cancellation" in text_of(lead.get(TICKED))
    page = text_of(press_cancel(lead, "copilot"))
    assert "Cancelled, on evidence." in page
    assert "Uninstall or disable Copilot in every repository" in page
    assert "Promised $310.00 a month A replay of 42 pull requests missed nothing." in page
    assert "it can have no audits" in page
    saving = latest_saving(reader)
    assert (saving["changes"], saving["audits"], saving["promised"]["flat_monthly"]) == ([off("copilot")], 0, 310)
    assert Board().version == int(has_table)
    assert "Refused: Copilot is already cancelled." in text_of(press_cancel(lead, "copilot"))
    assert off("copilot") not in [cut["changes"][0] for cut in reader.get("/api/v1/cuts/").json()["cuts"]]
    assert "The last cut was to cancel the bot Copilot." in text_of(lead.get("/"))

    turn_on = {"form": "turn_on", "cancellation": Cancellation.objects.get().pk}
    assert "Copilot is recorded as on." in text_of(lead.post("/savings/", turn_on, follow=True))
    assert latest_saving(reader)["delivered"]["ended"]
    assert support("bugbot").supported
    assert "That bot is already on." in text_of(lead.post("/savings/", turn_on, follow=True))


def test_only_a_lead_cancels_and_only_on_evidence(lead, viewer):
    pulls(ENOUGH - 1, copilot="", bugbot="")
    assert "Record the cancellation" not in text_of(lead.get(TICKED))
    assert "The evidence doesn't support cancelling copilot." in text_of(press_cancel(lead, "copilot"))
    pulls(copilot="", bugbot="")
    assert press_cancel(viewer, "copilot").status_code == 403
    assert "Expected one bot to cancel." in text_of(lead.post("/savings/cancel/", {"cut": "qa_pass:off"}, follow=True))
    assert not Cancellation.objects.exists()


@pytest.mark.parametrize("first", [press_cancel, press_trial])
@pytest.mark.parametrize("second", [press_cancel, press_trial])
def test_two_bots_that_cover_for_each_other_never_both_go(redundant, lead, first, second):
    first(lead, "copilot")
    assert "bugbot and copilot cover for each other" in text_of(second(lead, "bugbot")).lower()
    assert Board().bots.off == {"copilot"}


def test_a_proposed_match_is_enough_to_keep_two_bots_from_going_together(lead):
    pulls(5, copilot="AB", bugbot="AC", codex="")
    assert "In 5 of 5 pull requests, bugbot had a finding" in text_of(press_trial(lead, "copilot", "bugbot"))
    assert not StoredTrial.objects.exists()


def test_bots_that_cannot_go_together_cannot_go_one_by_one(lead):
    pulls(18, copilot="", bugbot="", codex="", claude="")
    pulls(copilot="A", bugbot="A", codex="", claude="")
    pulls(copilot="A", bugbot="", codex="A", claude="")
    press_trial(lead, "copilot")
    press_trial(lead, "bugbot")
    assert "In 2 of 20 pull requests, copilot had a finding" in text_of(press_trial(lead, "codex"))
    assert Board().bots.off == {"copilot", "bugbot"}


@pytest.mark.parametrize(("refused", "is_supported"), [("failed/A", True), ("A/failed", False), ("failed", False)])
def test_a_later_review_answers_for_a_refusal(refused, is_supported):
    pulls(54, copilot="A", bugbot="A")
    pulls(6, copilot=refused, bugbot="A")
    confirm()
    assert support("copilot").supported is is_supported


def test_the_evidence_takes_one_bot_at_a_time(redundant, lead):
    press_trial(lead, "copilot")
    assert support("codex").text == "Unsupported while another bot is off on trial"
    lead.post("/savings/", {"form": "end_trial", "trial": 1})
    assert support("codex").supported
    press_cancel(lead, "copilot")
    assert support("codex").clean_runs_needed == ENOUGH
    assert "The trial has started." in text_of(press_trial(lead, "codex"))


def test_the_only_bot_can_go(lead):
    pulls(ENOUGH, copilot="")
    press_cancel(lead, "copilot")
    assert Board().bots.off == {"copilot"}


def test_a_bots_trial_stays_out_of_the_table(lead, reader):
    reviewed(12)
    pulls(3, pr=1, copilot="A", bugbot="")
    press_trial(lead, "bugbot")
    adopt()
    assert exceptions() == []
    lead.post("/savings/", {"form": "end_trial", "trial": 1})
    assert "The trial has started." in text_of(press_trial(lead, "copilot", also=[f"{NO_GEMINI}:zone-0"]))
    assert exceptions() == [("zone-0", "post_pr_lane.gemini", "off")]
    assert (Board().bots.on_trial, reader.get("/api/v1/savings/").json()["count"]) == ({"copilot"}, 3)


def test_a_refused_bot_stops_the_cuts_that_were_ticked_with_it(redundant, lead):
    reviewed(12)
    press_trial(lead, "copilot", "bugbot", also=[NO_GEMINI])
    assert not StoredTrial.objects.exists()


def test_the_saving_begins_when_the_price_ends(redundant, lead, reader, wait):
    press_cancel(lead, "copilot")
    assert latest_saving(reader)["delivered"]["verdict"] == "no_runs"
    wait(5)
    pulls(10, bugbot="A")
    delivered = latest_saving(reader)["delivered"]
    assert (delivered["verdict"], delivered["money_saved"]) == ("still_paid", 0)
    price(copilot={"monthly": 310, "end": "2026-07-24"}, bugbot=620)
    delivered = latest_saving(reader)["delivered"]
    assert (delivered["verdict"], delivered["money_saved"], delivered["control"]) == ("worked", 30, "no control")
    assert delivered["text"] == "It worked. It has saved $30.00. 10 pull requests since had no revert and no escape."
    price(copilot={"monthly": 310, "end": "2026-07-24"}, bugbot=620, codex={"monthly": 200, "start": "2026-07-25"})
    assert latest_saving(reader)["delivered"]["moved_to"] == ["lane"]


def test_the_new_price_of_a_bot_that_is_back_on_leaves_its_saving(redundant, lead, reader, wait):
    press_cancel(lead, "copilot")
    wait(5)
    pulls(10, bugbot="A")
    wait(1)
    lead.post("/savings/", {"form": "turn_on", "cancellation": Cancellation.objects.get().pk})
    copilot = {"loop": "bots", "lane": "copilot", "monthly": 310}
    change_settings(flat_prices=[copilot | {"end": "2026-07-24"}, copilot | {"start": "2026-07-28"}])
    wait(3)
    delivered = latest_saving(reader)["delivered"]
    assert (delivered["verdict"], delivered["money_saved"]) == ("worked", 30)


def test_a_bot_with_no_price_saves_an_unknown_amount(redundant, lead, reader, wait):
    press_cancel(lead, "codex")
    wait(5)
    pulls(10, bugbot="A")
    saving = latest_saving(reader)
    assert (saving["promised"]["money_saved"], saving["delivered"]["money_saved"]) == (None, None)
    assert saving["delivered"]["verdict"] == "unknown"


def test_a_cancelled_bot_that_still_reviews_is_noticed(redundant, lead, reader, wait):
    press_cancel(lead, "copilot")
    wait(2)
    pulls(3, reviewed_days_ago=3, copilot="")
    assert "still installed" not in text_of(lead.get("/savings/"))
    pulls(copilot="failed")
    assert "Copilot has answered on 1 pull request since" in text_of(lead.get("/savings/"))
    pulls(2, copilot="A")
    assert latest_saving(reader)["delivered"]["verdict"] == "not_followed"


def test_reverts_and_escapes_since_are_set_against_those_before(redundant, lead, reader, wait):
    press_cancel(lead, "copilot")
    wait(1)
    since = [pulls(bugbot="") for _ in range(10)]
    for stored in since[:6]:
        decide(stored.pk, "correct", by="ada", reason="It broke", path="reverted", value=True)
    delivered = latest_saving(reader)["delivered"]
    assert (delivered["verdict"], delivered["reverts"], delivered["moved_to"]) == ("moved", 6, ["rework"])
    assert (
        "6 of 10 pull requests since were reverted, against none in the 42 pull requests before." in delivered["text"]
    )
    for stored in since[:2]:
        Escape.objects.create(document=Document.objects.get(run_id=stored.pk), title="Lost an order", by="ada")
    saving = latest_saving(reader)
    assert (saving["delivered"]["verdict"], saving["escapes"]) == ("escapes", 2)


def test_the_report_suggests_a_bot_that_the_evidence_lets_go(redundant, lead):
    assert "Cancel the bot Bugbot for everyone" in text_of(lead.get("/"))
    press_cancel(lead, "bugbot")
    assert "Cancel the bot Copilot" not in text_of(lead.get("/"))


def test_the_report_suggests_confirming_matches_where_that_is_all_that_a_bot_needs(lead):
    pulls(ENOUGH, copilot="A", bugbot="AB")
    page = text_of(lead.get("/"))
    assert "Cancel the bot Copilot for everyone" in page
    assert "Supported if you confirm its proposed matches" in page
