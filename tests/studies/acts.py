"""What the lead does with studies."""

from django.core.files.uploadedfile import SimpleUploadedFile

from dialboard.studies import storing
from dialboard.studies.scoring.qualification import Rule
from dialboard.studies.scoring.study import Severity
from tests.studies.files import CASES, file


def add(body):
    return storing.add_study(body, Severity.LOW, "lead")[0]


def upload(client, path, form, body, **fields):
    return client.post(path, {"form": form, "file": SimpleUploadedFile("s.jsonl", body), **fields}, follow=True)


def register(cases=CASES, baseline="codex", candidate="scout", **rule):
    return storing.register(file(*cases), Rule(baseline, candidate, **rule), "lead")[0]
