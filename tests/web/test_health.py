from django.db import OperationalError, connection


def test_health_needs_no_sign_in_and_follows_the_database(db, client):
    def broken(*_):
        raise OperationalError

    assert client.get("/healthz").status_code == 200
    with connection.execute_wrapper(broken):
        assert client.get("/healthz").status_code == 503
