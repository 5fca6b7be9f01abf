"""Posting to a real server, and what must hold whatever befell it."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException
from itertools import count
from threading import Event

from dialboard.tallies.models import ALL_TIME, EVERY_REPO
from dialboard.tallies.packing import unpack
from tests.processes import eventually
from tests.support import block

WEEK = "2024-W10"


def document(pr, **keys):
    """Of a run in WEEK, which has closed."""
    return block(pr, **{"finished_at": "2024-03-05T10:00:00Z", "qa_findings": 1} | keys).encode()


def post(server, token, body):
    return server.request("/api/v1/postmortems/", body, token)[0]


class Answers(dict):
    """Each document that was sent, with its status, or None if there was no answer."""

    @property
    def acknowledged(self):
        return {body for body, status in self.copy().items() if status in (200, 201)}

    def await_more(self, more):
        wanted = len(self.acknowledged) + more
        eventually(lambda: len(self.acknowledged) >= wanted)


@contextmanager
def being_posted_to(server, token, clients=4):
    """Until the block ends or the server goes."""
    answers, numbers, ended = Answers(), count(1), Event()

    def client():
        while not ended.wait(0.02):
            body = document(next(numbers))
            try:
                answers[body] = post(server, token, body)
            except (OSError, HTTPException):
                answers[body] = None
                return

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client) for _ in range(clients)]
        try:
            yield answers
        finally:
            ended.set()
    for each in running:
        each.result()


def documents(installation):
    return {bytes(body) for body in installation.column("SELECT body FROM postmortems_document")}


def assert_whole(installation):
    """Each document has its run, and the tallies are the sum of the runs."""
    runs = set(installation.column("SELECT id FROM postmortems_storedrun"))
    assert set(installation.column("SELECT run_id FROM postmortems_document WHERE state = 'read'")) == runs
    added = dict(installation.sql("SELECT run_id, packed FROM tallies_contribution"))
    assert added.keys() == runs
    tallied = Counter()
    all_time = f"SELECT sums FROM tallies_tally WHERE repo = '{EVERY_REPO}' AND monday = '{ALL_TIME}'"
    for sums in installation.column(all_time):
        tallied.update({measure: total for measure, (total, _) in unpack(sums).items()})
    assert +tallied == sum((Counter(unpack(counts)) for counts in added.values()), Counter())


def snapshots(installation, monday="2024-03-04"):
    """The figures of each revision of a week."""
    rows = f"SELECT CAST(figures AS text) FROM reports_snapshot WHERE monday = '{monday}' ORDER BY revision"
    return [json.loads(figures) for figures in installation.column(rows)]


def await_snapshot(installation, runs):
    eventually(lambda: [figures["runs"] for figures in snapshots(installation)[-1:]] == [runs])
