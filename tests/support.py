"""Documents and look-ups that tests in several folders need."""

import re
from datetime import UTC, datetime
from html import unescape
from pathlib import Path

import pytest
import yaml

from postmortems.ingest import Incoming, ingest
from postmortems.models import Source
from postmortems.parsing import merge, read_document

ROOT = Path(__file__).parent.parent
RECORDS = ROOT / "tests" / "records"
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data is not beside this checkout")

POSTED_AT = datetime(2026, 7, 22, 9, tzinfo=UTC)


class _NoAliases(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def block(pr=1, **keys):
    """A bare block for a clean, single-lane zone 2 run in 2026-W30. A key set to None is left out."""
    usual = {
        "repo": "acme/shop",
        "pr": pr,
        "finished_at": "2026-07-21T14:05:00Z",
        "zone": 2,
        "lanes": "single",
        "passes": {"plan": "1/1", "post_pr": "1/1"},
        "findings": {"plan": {"pass1": {"codex": 0}}, "post_pr": {"pass1": {"codex": 0}}},
        "verifiers": {"frontend": "skipped", "qa_pass": "trimmed"},
        "qa_findings": 0,
    }
    stated = {key: value for key, value in (usual | keys).items() if value is not None}
    return yaml.dump(stated, Dumper=_NoAliases, sort_keys=False)


def run_of(text, primary="codex"):
    """The run that one document gives, with no database."""
    record = read_document(text.encode(), "acme/shop")
    return merge(record.address, [record], primary).run


def post(*texts, at=POSTED_AT, repo=None):
    """Ingest one batch. Returns the outcome of a single document, or the list of them."""
    outcomes = ingest([Incoming(text.encode(), Source.API, "test", repo, at) for text in texts])
    return outcomes[0] if len(texts) == 1 else outcomes


def text_of(response):
    """What a page says, without its markup."""
    page = re.sub(r"(?s)<script.*?</script>", "", response.content.decode())
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", re.sub(r"</?(?:a|strong|code)\b[^>]*>", "", page))).split())
