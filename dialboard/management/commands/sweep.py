import time
from argparse import BooleanOptionalAction
from datetime import date
from math import ceil
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from dialboard.client.options import add_repo_option, day_option
from dialboard.display import words
from dialboard.intake import feed_status, feeds, pulls, sweeping
from dialboard.intake.bots import status as bot_status
from dialboard.intake.bots import switching
from dialboard.intake.kinds import KINDS
from dialboard.intake.models import Feed
from dialboard.management.base import DialboardCommand
from postmortems.ingest import IngestStatus
from postmortems.parsing.tree import printable
from postmortems.sources.base import LastingError, LimitedError, SourceError

RETRY_SECONDS = (1, 2, 4)
MOST_LIMITS_IN_A_ROW = 6
PROGRESS_SECONDS = 5


class Command(DialboardCommand):
    help = "Add a source if it is new, and sweep it to the end. With no source, sweep them all."

    def add_arguments(self, parser: CommandParser) -> None:
        names = " ".join(f"{kind.label}: {kind.name_help}." for kind in KINDS.values())
        parser.add_argument("kind", nargs="?", choices=KINDS)
        parser.add_argument("name", nargs="?", help=names)
        add_repo_option(parser)
        parser.add_argument("--trust", nargs="+", default=[], metavar="LOGIN", help="also count these authors")
        parser.add_argument("--from-start", action="store_true", help="read everything again, not only what is new")
        parser.add_argument(
            "--bots", action=BooleanOptionalAction, help="read GitHub's review bots from now on, or stop"
        )
        parser.add_argument(
            "--since",
            type=day_option,
            metavar="DATE",
            help="with --bots: only pull requests that changed since this day",
        )

    def handle(
        self,
        kind: str | None,
        name: str | None,
        repo: str | None,
        trust: list[str],
        from_start: bool,
        bots: bool | None,
        since: date | None,
        **options: Any,
    ) -> None:
        _check_bot_options(kind, bots, since)
        chosen = [self._named_feed(kind, name or "", repo, trust)] if kind else self._every_feed(repo, trust)
        if bots:
            switching.turn_on(chosen[0], since)
        elif bots is False:
            switching.turn_off(chosen[0])
            self.stdout.write("Review bots are no longer read. What was read of them stays.")
        failures = []
        for feed in chosen:
            feeds.sweep_soon(feed, from_start)
            try:
                self._sweep(feed)
            except CommandError as error:
                failures.append(f"{feed.title}: {error}")
            finally:
                sweeping.release(feed)
        while pulls.refresh_facts():
            pass
        if failures:
            raise CommandError("\n".join(failures))

    def _every_feed(self, repo: str | None, trust: list[str]) -> list[Feed]:
        if repo or trust:
            raise CommandError("--repo and --trust are for one source. Name it.")
        stored = list(Feed.objects.all())
        if not stored:
            raise CommandError("There are no sources. Add one: dialboard sweep github OWNER/REPO")
        return stored

    def _named_feed(self, kind: str, name: str, repo: str | None, trust: list[str]) -> Feed:
        """Return the source, added if it is new, with the repository and authors that were given."""
        definition = KINDS[kind]
        if definition.is_repository and repo:
            raise CommandError(f"Leave out --repo. A {definition.label} source is its own repository.")
        if definition.is_path and name:
            name = str(Path(name).absolute())
        try:
            name = definition.read_name(name)
        except ValueError as error:
            raise CommandError(f"After “{kind}”, give {error}.") from None
        feed, _ = feeds.add_feed(kind, name, repo or "")
        accepted = feeds.list_authors(feed, feeds.read_logins(",".join(trust)))
        if accepted:
            self.stdout.write(f"Accepted {words.count(accepted, 'held document')}.")
        if repo:
            feeds.change_feed(feed, repo=repo)
        return feed

    def _sweep(self, feed: Feed) -> None:
        failures = 0
        told_at = time.monotonic()
        feed = self._current(feed)
        while sweeping.has_work(feed):
            if feed.is_limited:
                self._wait_out_limit(feed)
            else:
                failures = self._step(feed, failures)
            feed = self._current(feed)
            if time.monotonic() > told_at + PROGRESS_SECONDS:
                told_at = time.monotonic()
                self._say_progress(feed)
        self._summarise(feed)

    def _say_progress(self, feed: Feed) -> None:
        text = feed_status.progress(feed)
        if bots := switching.bot_sweep_of(feed):
            text += f" {bot_status.coverage(bots)}"
        self._say(text)

    def _wait_out_limit(self, feed: Feed) -> None:
        cause = feed.problem or "The rate limit was reached."
        if bots := switching.bot_sweep_of(feed):
            self._say(f"So far, {bot_status.coverage(bots)}")
        seconds = max((feed.limited_until - timezone.now()).total_seconds(), 0)
        self._say(f"{cause} Waiting {words.duration(ceil(seconds))}. Ctrl-C stops, and keeps the place.")
        time.sleep(seconds)

    def _step(self, feed: Feed, failures: int) -> int:
        """Take one step, and return how many have then failed in a row. After a failure it waits, or gives up."""
        sweeping.hold(feed)
        error = sweeping.step(feed)
        if error is None:
            return 0
        if isinstance(error, LimitedError):
            if error.backs_off and feed.limits_in_a_row + 1 >= MOST_LIMITS_IN_A_ROW:
                raise _giving_up(error)
            return 0
        if isinstance(error, LastingError):
            raise CommandError(str(error))
        if failures == len(RETRY_SECONDS):
            raise _giving_up(error)
        self._say(f"{error.cause} Trying again.")
        time.sleep(RETRY_SECONDS[failures])
        return failures + 1

    def _current(self, feed: Feed) -> Feed:
        current = Feed.objects.filter(pk=feed.pk).first()
        if not current:
            raise CommandError("The source was removed.")
        return current

    def _say(self, text: str) -> None:
        self.stderr.write(printable(text), style_func=str)

    def _summarise(self, feed: Feed) -> None:
        self.stdout.write(printable(f"{feed.title}: {feed_status.counted(feed)}."))
        if bots := switching.bot_sweep_of(feed):
            self.stdout.write(f"Review bots: {bot_status.coverage(bots)}")
            self.stdout.write(bot_status.cost(bots))
        for remark in feed_status.remarks(feed):
            self.stdout.write(remark)
        if feed.counts.get(IngestStatus.HELD):
            advice = "Accept held documents in the inbox, or count their author with --trust LOGIN."
            self.stdout.write(f"{advice} {feed.definition.advice_on_held}".rstrip())


def _check_bot_options(kind: str | None, bots: bool | None, since: date | None) -> None:
    if since and not bots:
        raise CommandError("--since is for review bots. Add --bots.")
    if bots is not None and not (kind and KINDS[kind].is_repository):
        raise CommandError("--bots and --no-bots are for one GitHub source: dialboard sweep github OWNER/REPO --bots")


def _giving_up(error: SourceError) -> CommandError:
    return CommandError(f"{error.cause} The place is kept: run this again to go on.")
