"""What the scheduler and a team do."""

from datetime import timedelta

from django.utils import timezone

from dialboard.intake.tasks import sweep_step
from dialboard.profiles import planning
from dialboard.reports.models import Recipient
from dialboard.reports.tasks import send_messages, snapshot_weeks
from tests.profiles.acts import ENOUGH, adopt, ask, run, set_dial
from tests.support import block, post

MONDAY = "2026-07-27 00:00Z"
DIGEST = "Dial report, 2026-W30"
BREACH = "Dialboard: 1 floor breach"
MINUTE = timedelta(minutes=1)


def environment(mail, slack):
    return {
        "DIALBOARD_EMAIL_URL": mail.url(),
        "DIALBOARD_EMAIL_FROM": "Dialboard <dialboard@acme.test>",
        "DIALBOARD_SLACK_WEBHOOK_URL": slack.url,
    }


def tick(times=1):
    for _ in range(times):
        sweep_step()
        snapshot_weeks()
        send_messages()


def record(pr=1, **keys):
    """Of a run that finishes now."""
    return block(pr, **{"finished_at": timezone.now().isoformat()} | keys)


def breach(pr=1, **keys):
    return post(record(pr, surfaces=["auth"], **keys), at=timezone.now())


def add_recipients(*names):
    Recipient.objects.bulk_create(Recipient(address=f"{name}@acme.test") for name in names)


def heard(channels):
    """The subjects, which must be the same by both."""
    mail, slack = channels
    assert mail.subjects == slack.subjects
    return mail.subjects


def last_said(channels, *phrases):
    for server in channels:
        for phrase in phrases:
            assert phrase in server.texts[-1], (phrase, server.texts[-1])


def audit_everything(monkeypatch):
    """QA goes off in zone-2, and every plan is an audit of that."""
    adopt()
    run(ENOUGH)
    set_dial("zone-2", "qa_pass", "off")
    monkeypatch.setattr(planning, "picked_for_audit", lambda repo, item: True)


def audits(*prs, qa_findings=1):
    return [record(pr, plan=ask(pr).public_id, qa_findings=qa_findings) for pr in prs]
