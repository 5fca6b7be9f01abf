from concurrent.futures import ThreadPoolExecutor
from threading import Event

from dialboard.profiles.board import Board


def test_a_board_that_waits_for_the_database_holds_up_no_other(db):
    """The other may be a writer's, whose lock the first is waiting for."""
    waiting, writing, began, committed = Board(), Board(), Event(), Event()
    no_runs = Board()._latest_runs("zone-0")

    def wait_for_the_writer(profile):
        began.set()
        if not committed.wait(30):
            raise TimeoutError("each waited for the other")
        return no_runs

    waiting._latest_runs = wait_for_the_writer
    with ThreadPoolExecutor(1) as pool:
        draft = pool.submit(lambda: waiting.table)
        assert began.wait(30)
        table = writing.table
        committed.set()
    assert draft.result() == table
