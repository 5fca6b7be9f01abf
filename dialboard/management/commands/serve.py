import errno
import socket
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from dialboard import demo, server
from dialboard.accounts.models import Invitation, Person
from dialboard.management.base import DialboardCommand, option, whereabouts


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise ValueError("expected a number up to 65535")
    return int(text)


class Command(DialboardCommand):
    help = "Run the dashboard. Unless REDIS_URL is set, its worker and scheduler run in the same process."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=option(_port), default=8000, help="default: %(default)s; 0 takes a free one")
        parser.add_argument("--demo", action="store_true", help="show a synthetic team, from its own data folder")

    def handle(self, host: str, port: int, **options: Any) -> None:
        public = settings.PUBLIC_URL
        if public.geturl() and not (public.scheme in ("http", "https") and public.hostname):
            raise CommandError("DIALBOARD_URL must be an address such as https://dialboard.example.com.")
        with self._listen(host.strip("[]"), port) as listener:
            address, port = listener.getsockname()[:2]
            name = "localhost" if address in ("0.0.0.0", "::") else f"[{address}]" if ":" in address else address
            # Off loopback, the team comes by names that we can't know unless DIALBOARD_URL gives one.
            if not public.hostname and (name == "localhost" or name not in settings.LOOPBACK):
                settings.ALLOWED_HOSTS = ["*"]
            url = f"{public.scheme}://{public.netloc}" if public.hostname else f"http://{name}:{port}"
            lines = [f"Dialboard is at {url}/"]
            if settings.DEMO:
                link = Invitation.issue(demo.prepare())
                lines += ["This is a demo: its team and runs are synthetic.", f"Sign in as the lead: {url}{link}"]
            elif not Person.lead_exists():
                lines.append(f"Create the lead's account (this link works once): {url}{Invitation.issue(None)}")
            if settings.REDIS_URL:
                lines.append("Background work is left to `dialboard worker` and `dialboard beat`.")
            lines.append(f"Data is in {whereabouts()}. Ctrl-C stops it.")
            with suppress(KeyboardInterrupt):
                server.serve(listener, ready=lambda: print(*lines, sep="\n", flush=True))
        self.stdout.write("Stopped.")

    def _listen(self, host: str, port: int) -> socket.socket:
        try:
            return server.listen(host, port)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise CommandError(f"Port {port} is already in use. Choose another with --port.") from None
            raise CommandError(f"Can't listen on {host}:{port}: {error.strerror}") from None
