import json
import signal
from datetime import date, timedelta

from dialboard.rules.weeks import Week
from tests.operating.acts import WEEK, assert_whole, await_snapshot, being_posted_to, document, documents, post
from tests.operating.acts import snapshots as snapshots_of
from tests.processes import eventually


def assert_as_reported(server, figures, week):
    assert figures == json.loads(server.request(f"/reports/{week}.json")[1])


def test_the_server_in_the_middle_of_posts(install, database):
    here = install(database)
    token, server = here.token(), here.serve()
    with being_posted_to(server, token, clients=8) as answers:
        answers.await_more(25)
        server.stop(signal.SIGKILL)
    assert set(answers.values()) == {201, None}
    assert answers.acknowledged <= documents(here)
    assert_whole(here)

    server = here.serve()
    assert {post(server, token, body) for body in answers.keys() - answers.acknowledged} <= {200, 201}
    await_snapshot(here, runs=len(answers))


def test_a_worker_in_the_middle_of_a_week(scaled):
    token, server = scaled.token(), scaled.serve()
    assert [post(server, token, document(pr)) for pr in (1, 2)] == [201] * 2
    scaled.start("beat")
    with scaled.holding("LOCK TABLE reports_snapshot IN SHARE MODE"):
        worker = scaled.start("worker")
        scaled.await_waiting('INSERT INTO "reports_snapshot"')
        worker.stop(signal.SIGKILL)
    # A post needs the lock that the worker held.
    assert post(server, token, document(3)) == 201
    assert scaled.sql("SELECT id FROM reports_snapshot") == []

    scaled.start("worker")
    await_snapshot(scaled, runs=3)
    [figures] = snapshots_of(scaled)
    assert_as_reported(server, figures, WEEK)


def test_the_embedded_worker_in_the_middle_of_its_weeks(install, tmp_path):
    here, mondays = install("sqlite"), [date(2023, 1, 2) + timedelta(weeks=n) for n in range(60)]
    (folder := tmp_path / "documents").mkdir()
    for pr, monday in enumerate(mondays, 1):
        (folder / f"{pr}.yaml").write_bytes(document(pr, finished_at=str(monday)))
    here.run("ingest", folder)

    server = here.serve()
    eventually(lambda: here.sql("SELECT id FROM reports_snapshot"))
    server.stop(signal.SIGKILL)
    assert snapshots_of(here, mondays[0]) == []

    server = here.serve()
    eventually(lambda: snapshots_of(here, mondays[0]))
    for monday in mondays:
        [figures] = eventually(lambda monday=monday: snapshots_of(here, monday))
        assert_as_reported(server, figures, Week(monday))
