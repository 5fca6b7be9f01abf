import re
from html import unescape

import pytest

from dialboard.profiles.changes import grant_exception
from dialboard.reports.digests import slack as webhook
from dialboard.reports.digests.message import Message
from dialboard.rules.dials import dial
from tests.digests.acts import BREACH, DIGEST, MONDAY, breach, heard, last_said, record, tick
from tests.profiles.acts import adopt, signed
from tests.support import post

MARKUP = "<!channel> @here <@U1> <https://other.test|Open> *x* é"
LINES = f"{MARKUP}\r\nBcc: eve@other.test\r\n\r\n.\r\nRecommended: nothing"
LANE = "<!everyone>"


def outage(pr, cause, **keys):
    """A floor run that lost a lane."""
    lanes = {"pass1": {"codex": 0, "claude": "failed"}}
    usual = {"zone": 0, "lanes": "dual", "verifiers": {"qa_pass": "full"}}
    breach(pr, findings={"plan": lanes, "post_pr": lanes}, fallback_cause=cause, **usual | keys)


def test_users_text_makes_no_mention_link_header_or_paragraph(mail, slack, channels, clock):
    adopt()
    grant_exception(signed(f"reason {LINES}"), dial("qa_pass"), "off", 30, "zone-2")
    outage(None, f"cause {LINES}", item="item <!here> x")
    agents = [{"role": "plan-reviewer", "lane": LANE, "tokens": 9000}]
    post(record(2, lanes=[LANE], findings={"plan": {"pass1": {LANE: 1}}}, agents=agents))
    tick()
    last_said(channels, f"cause {MARKUP}")
    clock.move_to(MONDAY)
    tick()
    assert heard(channels) == [BREACH, DIGEST]
    last_said(channels, f"cause {MARKUP}", f"reason {MARKUP}")
    assert "<!here>" in mail.texts[0].lower()
    assert [part.startswith("<https://dialboard.test/") for part in slack.live_parts] == [True, True]
    assert mail.asked_for == ["ada@acme.test"] * 2
    for each, text in zip(mail.received, mail.texts, strict=True):
        assert (each.get_content_type(), each["Bcc"]) == ("text/plain", None)
        assert not re.search(r"(?m)^(Bcc|Recommended: nothing)", text)


def test_long_text_crowds_out_neither_the_other_breaches_nor_the_headline(channels, clock):
    for pr in range(1, 11):
        outage(pr, "a & <b> " * 2000)
    tick()
    last_said(channels, *(f"acme/shop#{pr} touched auth" for pr in range(1, 11)))
    clock.move_to(MONDAY)
    tick()
    last_said(channels, "10 floor breaches: acme/shop#", "Review cost: unknown. 10 runs.")


@pytest.mark.parametrize("count", [1, 28, 29, 200])
@pytest.mark.parametrize("line", ["&" * 5000, "word " * 900, "short"], ids=["escapes", "words", "short"])
def test_any_message_fits_slack_and_keeps_its_ends(slack, line, count):
    webhook.send(Message("Subject", ["First.", *[line] * count, "Last."], "/"), "", "")
    _, *texts, _ = (unescape(block["text"]["text"]) for block in slack.received[0]["blocks"])
    assert (texts[0], texts[-1]) == ("First.", "Last.")
    assert line.startswith(texts[1].removesuffix("…"))
    left_out = re.search(r"(\d+) more lines", " ".join(texts))
    assert len(texts) + (int(left_out[1]) - 1 if left_out else 0) == count + 2
