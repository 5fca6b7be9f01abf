import json
import shutil
import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from dialboard.accounts.api import problems
from dialboard.display import markdown, terminal
from dialboard.management.base import DialboardCommand
from dialboard.rules.table import RefusedError
from dialboard.studies import sections, storing
from dialboard.studies.forms import RuleForm
from dialboard.studies.models import SCORES
from dialboard.studies.scoring.catches import Claim
from dialboard.studies.scoring.qualification import Rule
from dialboard.studies.scoring.reading import MAX_BYTES
from dialboard.studies.scoring.scores import score
from dialboard.studies.scoring.study import Severity
from dialboard.studies.selectors import NO_SCORER, escapes_as_cases, runs_a_week
from postmortems.parsing import UnreadableError
from postmortems.parsing.tree import printable

BY = "the command line"


class Command(DialboardCommand):
    help = "Score reviews of changes whose defects are known, and qualify a new lane."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        score_, add, register = (
            actions.add_parser(name, help=about)
            for name, about in (
                ("score", "print a study's scores, and store nothing"),
                ("add", "store a study for the pages"),
                ("register", "freeze a rule and its cases, before any results"),
            )
        )
        for each in (score_, add, register):
            each.add_argument("file", metavar="FILE", help="JSON Lines; - for standard input")
            each.add_argument(
                "--min-severity", type=str.lower, choices=[s.value for s in Severity], help="default: all"
            )
        score_.add_argument("--format", choices=("text", "markdown", "json"), default="text")
        add.add_argument("--registration", type=int, metavar="ID", help="these are its results; reviews alone will do")
        register.add_argument("--baseline", required=True, metavar="LANE")
        register.add_argument("--candidate", required=True, metavar="LANE")
        register.add_argument("--new-defects", metavar="N", help=f"at least so many; default: {Rule.new_defects}")
        register.add_argument("--extra-false", metavar="N", help=f"at most so many; default: {Rule.extra_false}")
        escapes = actions.add_parser("escapes", help="print the recorded escapes as the cases of a new study")
        escapes.add_argument("--scorer", default=NO_SCORER, help="who will match findings to these defects")

    def handle(self, action: str, file: str = "", **options: Any) -> None:
        if action == "escapes":
            if not 0 < len(scorer := printable(options["scorer"])) <= 200:
                raise CommandError("--scorer is a name of up to 200 characters.")
            self.stdout.write(escapes_as_cases(scorer).decode())
            return
        try:
            with sys.stdin.buffer if file == "-" else Path(file).open("rb") as opened:
                body = opened.read(MAX_BYTES + 1)
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}") from None
        try:
            {"score": self._score, "add": self._add, "register": self._register}[action](body, options)
        except (UnreadableError, RefusedError) as error:
            raise CommandError(f"{file}: {error}") from None

    def _score(self, body: bytes, options: dict[str, Any]) -> None:
        scores, pace = score(storing.with_results(body), Severity(options["min_severity"] or "low")), runs_a_week()
        if options["format"] == "json":
            claim = Claim()
            cost = {"miss_rate": claim.miss_rate, "defects_needed": claim.defects_needed, "weeks": claim.weeks(pace)}
            found = SCORES.dump_python(scores, mode="json") | {"claim": cost}
            self.stdout.write(json.dumps(found, indent=2, ensure_ascii=False))
            return
        opening = [[f"{sections.basis(scores.scorer, scores.min_severity)}."], *sections.conclusion(scores, pace)]
        page = (scores.name, opening, sections.sections(scores, sections.CaseLinks()))
        width = shutil.get_terminal_size((120, 24)).columns
        self.stdout.write(markdown.page(*page) if options["format"] == "markdown" else terminal.page(*page, width))

    def _add(self, body: bytes, options: dict[str, Any]) -> None:
        if options["registration"] is None:
            stored, is_new = storing.add_study(body, Severity(options["min_severity"] or "low"), BY)
        elif options["min_severity"]:
            raise CommandError("A registration has its own --min-severity.")
        elif registration := storing.registrations().filter(pk=options["registration"]).first():
            stored, is_new = storing.load_results(registration, body, BY)
        else:
            raise CommandError(f"There is no registration {options['registration']}.")
        self.stdout.write(f"{'Stored' if is_new else 'Already stored'} at {stored.get_absolute_url()}")
        self.stdout.write(stored.headline)
        for each in stored.registrations.defer("body"):
            if verdict := each.verdict:
                self.stdout.write(f"{verdict.result}: {verdict.reason}")

    def _register(self, body: bytes, options: dict[str, Any]) -> None:
        form = RuleForm(options)
        if not form.is_valid():
            raise CommandError(problems(form))
        registration, is_new = storing.register(body, form.rule(), BY)
        self.stdout.write(f"{'Registered' if is_new else 'Already registered'}, as {registration.frozen_hash}.")
        self.stdout.write(f"Load its results with: dialboard study add FILE --registration {registration.pk}")
