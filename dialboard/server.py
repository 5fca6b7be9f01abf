"""The web server. With no Redis, a Celery worker and beat run in its threads."""

import json
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Thread
from typing import Any

from celery.beat import EmbeddedService
from celery.worker import WorkController, state
from csp.utils import build_policy
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from postmortems.parsing.errors import MAX_BYTES

from .celery import app
from .studies.scoring import reading
from .web.errors import error_page

# Waitress takes in a whole body before the application sees it, and by default up to 1 GiB.
MAX_BODY = reading.MAX_BYTES + 1024 * 1024
_TOO_LARGE = f"Refused: a document is at most {MAX_BYTES >> 20} MB, and a study {reading.MAX_BYTES >> 20} MB."


class _WaitressError(ErrorTask):
    """Word waitress's own refusals as Dialboard's are: JSON under /api/, and a page elsewhere."""

    def execute(self) -> None:
        error = self.request.error  # type: ignore[attr-defined]
        detail = _TOO_LARGE if error.code == 413 else f"{error.reason}: {error.body}"
        if self._is_for_a_page():
            body = error_page(error.code, f"{detail} Nothing was stored. Go back to try again.").encode()
            headers = {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": build_policy()}
        else:
            body = json.dumps({"detail": detail}).encode()
            headers = {"Content-Type": "application/json"}
        self.status = f"{error.code} {error.reason}"
        self.response_headers = [*headers.items(), ("Connection", "close")]
        self.close_on_finish = True
        self.content_length = len(body)
        self.write(body)

    def _is_for_a_page(self) -> bool:
        # A request that could not be parsed has no path.
        path = getattr(self.request, "path", None)
        return path is not None and not path.startswith("/api/")


class _Channel(HTTPChannel):
    error_task_class = _WaitressError


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family)


@contextmanager
def background_work() -> Iterator[None]:
    """Run a Celery worker and beat in threads of this process until the block ends."""
    app.loader.import_default_modules()
    worker = WorkController(
        app=app,
        pool=settings.CELERY_WORKER_POOL,
        # With a limit, the worker sleeps for seconds between looks at the memory broker.
        prefetch_multiplier=0,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    working = Thread(target=worker.start, name="worker", daemon=True)
    beat: Any = EmbeddedService(app, thread=True, scheduler_cls=settings.CELERY_BEAT_SCHEDULER)
    working.start()
    beat.start()
    for task in settings.TICKS:
        app.tasks[task].delay()
    try:
        yield
    finally:
        state.should_stop = 0  # type: ignore[assignment]
        beat.stop()
        working.join(10)


def serve(listener: socket.socket, ready: Callable[[], None]) -> None:
    """Answer requests until Ctrl-C or SIGTERM. Requests under way, and the current task, are finished first."""
    server: Any = create_server(
        get_wsgi_application(),
        sockets=[listener],
        max_request_body_size=MAX_BODY,
        url_scheme=settings.PUBLIC_URL.scheme or "http",
        ident="dialboard",
    )
    server.channel_class = _Channel
    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, signal.default_int_handler)
    with ExitStack() as running:
        if not settings.REDIS_URL:
            running.enter_context(background_work())
        ready()
        server.run()
