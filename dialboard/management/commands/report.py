import shutil
from typing import Any

from django.core.management import CommandParser

from dialboard.client.options import option
from dialboard.management.base import DialboardCommand, finish_rebuild_with_progress
from dialboard.reports import contents
from dialboard.reports.report import build_report
from dialboard.rules.weeks import Week
from dialboard.tallies.periods import NamedPeriod
from dialboard.tallies.scope import first_week

FIRST_STEPS = """
To read the reviews that Claude Code and Codex ran here: dialboard collect
To read a folder of postmortems: dialboard ingest FOLDER
To look around with a synthetic team: dialboard serve --demo"""


class Command(DialboardCommand):
    help = "Print the report of a week, four weeks, a quarter or all time."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--week", type=option(Week.parse), help="such as 2026-W30; by default the latest with runs")
        parser.add_argument("--period", type=option(NamedPeriod.parse), help="4w, quarter or all, ending with the week")
        parser.add_argument("--format", choices=("text", "markdown", "json"), default="text")
        parser.add_argument("--long", action="store_true", help="add every figure to the text or Markdown")

    def handle(self, week: Week | None, period: NamedPeriod | None, format: str, long: bool, **options: Any) -> None:
        finish_rebuild_with_progress()
        report = build_report(period, week)
        if format == "json":
            self.stdout.write(contents.as_json(report))
        elif format == "markdown":
            self.stdout.write(contents.as_markdown(report, long))
        else:
            self.stdout.write(contents.as_text(report, shutil.get_terminal_size((120, 24)).columns, long))
            if first_week() is None and not report.period.bill.total.tokens:
                self.stdout.write(FIRST_STEPS)
            elif not (week or period or long):
                self.stdout.write("\nFor more weeks add --period 4w, quarter or all. For every figure add --long.")
