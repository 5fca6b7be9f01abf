import time
from math import ceil
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from dialboard.display import words
from dialboard.intake import feeds, pulls, sweeping
from dialboard.intake.kinds import GITHUB, KINDS
from dialboard.intake.models import Feed
from dialboard.management.base import DialboardCommand, add_repo_option
from postmortems.ingest import IngestStatus
from postmortems.parsing.tree import printable
from postmortems.sources.base import LastingError, LimitedError

RETRY_SECONDS = (1, 2, 4)
PROGRESS_SECONDS = 5


class Command(DialboardCommand):
    help = "Add a source if it is new, and sweep it to the end. With no source, sweep them all."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("kind", nargs="?", choices=KINDS)
        parser.add_argument("name", nargs="?", help="OWNER/REPO, a Linear team's key or all, or a folder")
        add_repo_option(parser)
        parser.add_argument("--trust", nargs="+", default=[], metavar="LOGIN", help="also count these authors")
        parser.add_argument("--from-start", action="store_true", help="read everything again, not only what is new")

    def handle(self, kind: str | None, from_start: bool, **options: Any) -> None:
        if not kind and (options["repo"] or options["trust"]):
            raise CommandError("--repo and --trust are for one source. Name it.")
        chosen = [self._feed(kind, **options)] if kind else list(Feed.objects.all())
        if not chosen:
            raise CommandError("There are no sources. Add one: dialboard sweep github OWNER/REPO")
        failed = []
        for feed in chosen:
            feeds.sweep_soon(feed, from_start)
            try:
                self._sweep(feed)
            except CommandError as error:
                failed.append(f"{feeds.title(feed)}: {error}")
            finally:
                sweeping.release(feed)
        while pulls.refresh_facts():
            pass
        if failed:
            raise CommandError("\n".join(failed))

    def _feed(self, kind: str, name: str | None, repo: str | None, trust: list[str], **options: Any) -> Feed:
        if kind == GITHUB and repo:
            raise CommandError("--repo is for Linear and folders. A GitHub source is its own repository.")
        try:
            name = KINDS[kind].read_name(str(Path(name).absolute()) if name and kind == "folder" else name or "")
        except ValueError as error:
            raise CommandError(f"After “{kind}”, give {error}.") from None
        feed, _ = feeds.add_feed(kind, name, repo or "")
        logins = sorted({*feed.logins, *feeds.read_logins(",".join(trust))})
        if accepted := feeds.change_feed(feed, logins=logins, repo=repo or feed.repo):
            self.stdout.write(f"Accepted {words.count(accepted, 'held document')}.")
        return feed

    def _sweep(self, feed: Feed) -> None:
        retries, told = list(RETRY_SECONDS), time.monotonic()
        while sweeping.has_work(feed := self._current(feed)):
            if (seconds := (feed.limited_until - timezone.now()).total_seconds()) > 0:
                cause = feed.problem or "The rate limit was reached."
                self._say(f"{cause} Waiting {words.duration(ceil(seconds))}. Ctrl-C stops, and keeps the place.")
                time.sleep(seconds)
                continue
            sweeping.hold(feed)
            error = sweeping.step(feed)
            if not error or isinstance(error, LimitedError):
                retries = list(RETRY_SECONDS)
            elif isinstance(error, LastingError):
                raise CommandError(str(error))
            elif not retries:
                raise CommandError(f"{error.cause} The place is kept: run this again to go on.")
            else:
                self._say(f"{error.cause} Trying again.")
                time.sleep(retries.pop(0))
            if time.monotonic() > told + PROGRESS_SECONDS:
                told = time.monotonic()
                self._say(feeds.progress(self._current(feed)))
        self._summarise(feed)

    def _current(self, feed: Feed) -> Feed:
        if not (found := Feed.objects.filter(pk=feed.pk).first()):
            raise CommandError("The source was removed.")
        return found

    def _say(self, text: str) -> None:
        self.stderr.write(printable(text), style_func=str)

    def _summarise(self, feed: Feed) -> None:
        self.stdout.write(printable(f"{feeds.title(feed)}: {feeds.counted(feed)}."))
        for remark in feeds.remarks(feed):
            self.stdout.write(remark)
        if feed.counts.get(IngestStatus.HELD):
            self.stdout.write("Accept held documents in the inbox, or count their author with --trust LOGIN.")
