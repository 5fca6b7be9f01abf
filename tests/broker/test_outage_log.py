import logging

import redis as redis_library

from dialboard.broker_outages import OutageFilter
from tests.processes import eventually

DOWN, BACK = "Redis can't be reached", "Redis is back."


def events(process):
    """Each line of the log, shortened if it is one of the two. Celery warns anyone who runs a worker as root."""
    lines = process.output.splitlines()
    first = next((number for number, line in enumerate(lines) if DOWN in line), len(lines))
    return [next((event for event in (DOWN, BACK) if event in line), line) for line in lines[first:]]


def test_each_outage_is_one_line_and_its_end_is_another(redis, start, tmp_path):
    redis.stop()
    processes = [start("worker", REDIS_URL=redis.url), start("beat", REDIS_URL=redis.url)]

    def await_events(*expected):
        eventually(lambda: all(len(events(process)) >= len(expected) for process in processes))
        assert [events(process) for process in processes] == [list(expected)] * 2

    await_events(DOWN)
    assert all("refused" in process.output for process in processes)
    redis.start()
    await_events(DOWN, BACK)
    eventually((tmp_path / "worker").exists)
    redis.stop()
    await_events(DOWN, BACK, DOWN)
    redis.start()
    await_events(DOWN, BACK, DOWN, BACK)


def test_other_errors_are_still_logged_during_an_outage():
    def record(error):
        return logging.makeLogRecord({"msg": "Failed: %s", "args": (error,)})

    outages = OutageFilter()
    assert not outages.filter(record(redis_library.ConnectionError("refused")))
    assert outages.filter(record(ValueError("a fault in a task")))
