"""Small synthetic studies, line by line."""

import json
from pathlib import Path

from dialboard.studies.scoring.reading import read_study
from dialboard.studies.scoring.scores import score
from dialboard.studies.scoring.study import Severity

VIEWS = Path(__file__).parent / "views.jsonl"


def heading(**keys):
    return {"type": "study", "name": "trial", "scorer": "judge/v1"} | keys


def case(id_, *defects, **keys):
    """A defect is its id, or a whole object."""
    defects = [{"id": each, "severity": "high"} if isinstance(each, str) else each for each in defects]
    return {"type": "case", "id": id_, "defects": defects} | keys


def finding(*matches, **keys):
    return {"matches": list(matches)} | keys


def review(case_id, lane, *findings, **keys):
    """A finding is the id that it matches, "" for a false one, or a whole object."""
    findings = [finding(*each.split()) if isinstance(each, str) else each for each in findings]
    return {"type": "review", "case": case_id, "lane": lane, "findings": findings} | keys


def file(*rows, **keys):
    return "".join(json.dumps(row) + "\n" for row in [heading(**keys), *rows]).encode()


def scored(*rows, least="low", **keys):
    return score(read_study(file(*rows, **keys)), Severity(least))


CASES = [case("c1", "g1", "g2", "g3", group="logic"), case("c2", "g1", group="races"), case("clean")]
BASELINE = [review("c1", "codex", "g1"), review("c2", "codex", ""), review("clean", "codex")]
CANDIDATE = [
    review("c1", "scout", finding("g2", verified=True), ""),
    review("c2", "scout", finding("g1", verified=True)),
    review("clean", "scout", ""),
]
WHOLE = file(*CASES, *BASELINE, *CANDIDATE)
