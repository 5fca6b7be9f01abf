import errno
import socket
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from dialboard import demo, server
from dialboard.accounts.models import Invitation, Person
from dialboard.client.options import option
from dialboard.management.base import DialboardCommand, whereabouts

_EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(DialboardCommand):
    help = "Run the dashboard. Unless REDIS_URL is set, its worker and scheduler run in the same process."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=option(_port), default=8000, help="default: %(default)s; 0 takes a free one")
        parser.add_argument("--demo", action="store_true", help="show a synthetic team, from its own data folder")

    def handle(self, host: str, port: int, **options: Any) -> None:
        public_url = _public_url()
        with _listen(host.strip("[]"), port) as listener:
            address, port = listener.getsockname()[:2]
            # Off loopback, the team comes by names that we can't know unless DIALBOARD_URL gives one.
            if not public_url and _as_host(address) not in settings.LOOPBACK:
                settings.ALLOWED_HOSTS = ["*"]
            greeting = _greeting(public_url or _local_url(address, port))
            with suppress(KeyboardInterrupt):
                server.serve(listener, ready=lambda: print(greeting, flush=True))
        self.stdout.write("Stopped.")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ValueError("expected a number up to 65535")
    return int(text)


def _public_url() -> str | None:
    """Return the scheme and host of DIALBOARD_URL, if it is set."""
    public = settings.PUBLIC_URL
    if not public.geturl():
        return None
    if public.scheme not in ("http", "https") or not public.hostname:
        raise CommandError("DIALBOARD_URL must be an address such as https://dialboard.example.com.")
    return f"{public.scheme}://{public.netloc}"


def _local_url(address: str, port: int) -> str:
    host = "localhost" if address in _EVERY_ADDRESS else _as_host(address)
    return f"http://{host}:{port}"


def _as_host(address: str) -> str:
    """Return an IP address as a URL writes it."""
    return f"[{address}]" if ":" in address else address


def _listen(host: str, port: int) -> socket.socket:
    try:
        return server.listen(host, port)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is already in use. Choose another with --port.") from None
        raise CommandError(f"Can't listen on {host}:{port}: {error.strerror}") from None


def _greeting(url: str) -> str:
    """Return what to print once the server is up, after making the demo or the first link that it names."""
    lines = [f"Dialboard is at {url}/"]
    if settings.DEMO:
        link = Invitation.issue(demo.prepare())
        lines.append("This is a demo: its team and runs are synthetic.")
        lines.append(f"Sign in as the lead: {url}{link}")
    elif not Person.lead_exists():
        link = Invitation.issue(None)
        lines.append(f"Create the lead's account (this link works once): {url}{link}")
    if settings.REDIS_URL:
        lines.append("Background work is left to `dialboard worker` and `dialboard beat`.")
    lines.append(f"Data is in {whereabouts()}. Ctrl-C stops it.")
    return "\n".join(lines)
