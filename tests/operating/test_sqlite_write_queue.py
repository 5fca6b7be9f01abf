from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from dialboard import sqlite_write_queue
from dialboard.databases import sqlite

BEGIN, POST = "BEGIN IMMEDIATE", "INSERT INTO work VALUES ('post')"


@pytest.fixture
def connections(tmp_path, django_db_blocker, monkeypatch):
    """One for each thread, to a file of their own."""
    monkeypatch.setattr(sqlite_write_queue, "_SECONDS_AT_GATE", 60)
    handler = ConnectionHandler({"default": sqlite(tmp_path / "database")})
    with django_db_blocker.unblock(), closing(handler["default"]) as connection:
        connection.cursor().execute("CREATE TABLE work (name)")
        yield handler


def write(connections, statements, asking):
    with closing(connections["default"]) as connection:
        cursor = connection.cursor()
        connection.connection.set_trace_callback(lambda statement: asking.set())
        for statement in statements:
            cursor.execute(statement)


@pytest.mark.parametrize("statements", [[BEGIN, POST, "COMMIT"], [POST]])
def test_a_waiting_writer_goes_before_the_next_step_of_a_long_task(connections, statements):
    task, asking = connections["default"].cursor(), Event()
    with ThreadPoolExecutor() as pool:
        for step in range(1, 6):
            task.execute(BEGIN)
            asking.clear()
            posting = pool.submit(write, connections, statements, asking)
            assert asking.wait(60)
            task.execute("INSERT INTO work VALUES ('step')")
            task.execute("COMMIT")
            task.execute(BEGIN)
            done = [name for (name,) in task.execute("SELECT name FROM work ORDER BY rowid").fetchall()]
            task.execute("COMMIT")
            posting.result()
            assert done == ["step", "post"] * step


def test_a_write_that_fails_leaves_the_gate_open(connections):
    with pytest.raises(OperationalError, match="no such table"):
        connections["default"].cursor().execute("DELETE FROM missing")
    assert not sqlite_write_queue._gate.locked()


def test_a_writer_that_gives_up_on_the_gate_still_writes(connections, monkeypatch):
    monkeypatch.setattr(sqlite_write_queue, "_SECONDS_AT_GATE", 0)
    cursor = connections["default"].cursor()
    with sqlite_write_queue._gate:
        cursor.execute(POST)
        assert sqlite_write_queue._gate.locked()
    assert cursor.execute("SELECT name FROM work").fetchall() == [("post",)]
