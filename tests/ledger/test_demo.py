import pytest

from dialboard import demo
from dialboard.profiles.board import Board
from dialboard.profiles.cutting import CutPlanner
from dialboard.profiles.trials import why_not_startable
from dialboard.tallies.scope import Scope
from tests.support import text_of


@pytest.mark.django_db(transaction=True)
def test_the_demo_answers_a_leads_four_questions(client, settings):
    settings.DEMO = settings.PUBLIC_READ = True
    demo.prepare()
    report = text_of(client.get("/"))
    assert "Review cost $" in report
    assert "The weakest lane is Gemini" in report
    assert "It is working so far." in report

    assert "Cancel the bot Sourcery for everyone Supported if you confirm" in report
    assert "Cancelling Sourcery saves $48 a month." in text_of(client.get("/reviewers/"))
    assert "1 proposed escape" in text_of(client.get("/escapes/"))

    best = CutPlanner(Scope()).best(0.3)
    assert why_not_startable(Board(), best.changes) == ""

    ledger = text_of(client.get("/savings/"))
    assert "Trial under way" in ledger
    assert "It worked. Keep only the primary lane" in ledger
