from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from dialboard.profiles.board import Board
from dialboard.profiles.models import StoredPlan
from tests.profiles.acts import REPO, adopt

pytestmark = pytest.mark.django_db(transaction=True)


def together(api, scope, route, *bodies):
    """The status of each, sent from its own thread."""
    start = Barrier(len(bodies))

    def send(client, body):
        try:
            start.wait()
            return client.post(f"/api/v1/{route}/", body, "application/json").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(bodies)) as pool:
        return list(pool.map(send, [api(scope) for _ in bodies], bodies))


def test_of_two_leads_at_once_only_one_wins(api):
    assert sorted(together(api, "lead", "profiles/adopt", {"profiles": {}}, {"profiles": {}})) == [201, 409]
    dials = ("plan_passes", "post_pr_passes")
    for version in range(1, 5):
        change = {"version": version, "profile": "zone-2", "to": version + 1, "reason": "an escape"}
        statuses = together(api, "lead", "profiles/changes", *(change | {"dial": name} for name in dials))
        board = Board()
        assert (sorted(statuses), board.version) == ([201, 409], version + 1)
        assert [board.table.rows["zone-2"][name] == version + 1 for name in dials] == [s == 201 for s in statuses]


def test_two_questions_at_once_leave_the_item_with_the_higher_plan(api):
    adopt()
    for item in "123":
        asked = {"repo": REPO, "item": item, "surfaces": []}
        together(api, "plan", "plans", asked | {"zone": 0}, asked | {"zone": 3})
        assert StoredPlan.objects.get(item=item, awaited=True).plan.zone == 0
