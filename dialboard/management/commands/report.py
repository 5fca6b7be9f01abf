import shutil
from collections.abc import Callable
from typing import Any

from django.core.management import CommandParser

from dialboard.client.options import option
from dialboard.management.base import DialboardCommand, finish_rebuild_with_progress
from dialboard.reports import contents
from dialboard.reports.report import Report, build_report
from dialboard.rules.weeks import Week
from dialboard.tallies.periods import NamedPeriod

_FORMATS: dict[str, Callable[[Report], str]] = {
    "text": lambda report: contents.as_text(report, shutil.get_terminal_size((120, 24)).columns),
    "markdown": contents.as_markdown,
    "json": contents.as_json,
}


class Command(DialboardCommand):
    help = "Print a week's report, up to date."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--week", type=option(Week.parse), help="such as 2026-W30; by default the latest with runs")
        parser.add_argument("--period", type=option(NamedPeriod.parse), help="4w, quarter or all, ending with the week")
        parser.add_argument("--format", choices=_FORMATS, default="text")

    def handle(self, week: Week | None, period: NamedPeriod | None, format: str, **options: Any) -> None:
        finish_rebuild_with_progress()
        report = build_report(period, week)
        self.stdout.write(_FORMATS[format](report))
