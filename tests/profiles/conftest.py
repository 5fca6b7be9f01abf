from datetime import UTC, datetime, timedelta

import pytest


@pytest.fixture
def wait(db, time_machine):
    """The clock runs from a fixed morning. `wait(3)` moves it on three days."""
    time_machine.move_to(datetime(2026, 7, 22, 9, tzinfo=UTC), tick=True)
    return lambda days: time_machine.shift(timedelta(days))
