"""Logs an outage of Redis as one line when it starts and one when it ends."""

import logging
from threading import Lock
from typing import Any

import kombu.exceptions
import redis
from celery.signals import after_task_publish, task_received

logger = logging.getLogger(__name__)

_OUTAGE_ERRORS = (redis.ConnectionError, redis.TimeoutError, kombu.exceptions.OperationalError)


class OutageFilter(logging.Filter):
    """A filter for a log handler. It stands in for the traceback that Celery logs at each retry and each lost task."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = Lock()
        self._is_down = False
        after_task_publish.connect(self._note_success)
        task_received.connect(self._note_success)

    def filter(self, record: logging.LogRecord) -> bool:
        error = _outage_error(record)
        if error is None:
            return True
        if self._change_state(is_down=True):
            cause = " ".join(str(error).split()).rstrip(".")
            logger.error("Redis can't be reached: %s. Background work waits, and none is lost.", cause)
        return False

    def _note_success(self, **_: Any) -> None:
        if self._change_state(is_down=False):
            logger.warning("Redis is back.")

    def _change_state(self, is_down: bool) -> bool:
        """Records the state, and returns whether it differs from the one before."""
        with self._lock:
            changed = self._is_down != is_down
            self._is_down = is_down
        return changed


def _outage_error(record: logging.LogRecord) -> BaseException | None:
    """Returns the failure to reach Redis that the record reports, if it reports one."""
    for error in _logged_errors(record):
        # Beat wraps it in an error of its own.
        for candidate in (error, error.__context__):
            if isinstance(candidate, _OUTAGE_ERRORS):
                return candidate
    return None


def _logged_errors(record: logging.LogRecord) -> list[BaseException]:
    """Returns the exceptions in the record's traceback and among its message's arguments."""
    values = [*(record.exc_info or ()), *(record.args or ())]
    return [value for value in values if isinstance(value, BaseException)]
