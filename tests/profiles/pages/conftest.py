from datetime import UTC, datetime

import pytest
import time_machine

from dialboard.profiles import changes
from dialboard.rules.table import starter


@pytest.fixture(autouse=True)
def clock():
    """The day before the runs that `block` describes."""
    with time_machine.travel(datetime(2026, 7, 20, 9, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def adopted(db, clock):
    changes.adopt(starter().rows, "lead")
    clock.move_to(datetime(2026, 7, 22, 12, tzinfo=UTC))
