"""The digest's text. The preview, the test and the digest itself all get it here."""

from django.urls import reverse

from dialboard.reports.contents import as_lines
from dialboard.reports.report import report_with_todays_advice
from dialboard.rules.weeks import Week

from .message import Message


def weekly_digest(week: Week) -> Message:
    """Returns the week's digest as it reads at this moment."""
    return Message(
        subject=f"Dial report, {week}",
        lines=as_lines(report_with_todays_advice(week)),
        path=reverse("report", args=[week]),
        digest_week=str(week),
    )
