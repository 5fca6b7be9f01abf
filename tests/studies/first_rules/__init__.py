"""Invented studies that the release b208d86 stored, most of them misread. `make.py` wrote the backup."""

import json
import lzma
from pathlib import Path

from tests.studies.files import BASELINE, CANDIDATE, CASES, case, file, finding, review

BACKUP = Path(__file__).parent / "backup.sqlite3.xz"
SCORES = Path(__file__).parent / "scores.json.xz"

_ONE = case("c", "g", "h")
_SEEN_BY_SCOUT = [finding("g", verified=True), finding("h", verified=True)]
_OUTAGE_CASES = [case("pay", "g", "h")]
_QUIET_CASES = [case("ship", "g", "h"), case("calm")]

# The cases of each registration, by the name of its study. Each is of scout against codex.
REGISTERED = {"sound": CASES, "outage": _OUTAGE_CASES, "silence": _QUIET_CASES, "open": [case("later", "g", "h")]}
ROWS = {
    "sound": [*CASES, *BASELINE, *CANDIDATE],
    "outage": [*_OUTAGE_CASES, review("pay", "codex", error="no quota"), review("pay", "scout", *_SEEN_BY_SCOUT)],
    "silence": [
        *_QUIET_CASES,
        review("ship", "codex"),
        review("calm", "codex"),
        review("ship", "scout", *_SEEN_BY_SCOUT),
        review("calm", "scout", status="failed", run="nightly", usd=1),
    ],
    "refused": [_ONE, review("c", "codex", caught=["g"], attempt="first"), review("c", "scout", "g")],
    "money": [_ONE, review("c", "codex", "g", "", tokens=1, usd=2), review("c", "scout", "g", "h", tokens=5, usd=1)],
    "approval": [_ONE, review("c", "codex"), review("c", "scout", *_SEEN_BY_SCOUT, verdict="lgtm")],
    "unjudged": [_ONE, review("c", "codex", "g", {"matches": None}, judge="m")],
    "tie": [_ONE, review("c", "codex", "g"), review("c", "scout", "h")],
}
FILES = {name: file(*rows, name=name) for name, rows in ROWS.items()}
LOADED_AS_RESULTS = ["silence"]


def scores_by_name():
    """The scores that the release gave each study, as JSON."""
    return json.loads(lzma.decompress(SCORES.read_bytes()))
