import json
import subprocess
import sys
from collections import Counter

import pytest

from tests.support import SHARED, needs_shared
from tests.transcripts.writers import collected, read_sessions, runs_in

pytestmark = needs_shared
TRANSCRIPTS = SHARED / "transcripts"


def totals(collection, lane):
    tokens = Counter()
    rows = [row for row in collection.reviews if row["lane"] == lane]
    rows += [row["other"] for row in collection.sums if row["lane"] == lane and "other" in row]
    for row in rows:
        tokens.update(row.get("tokens", {}))
    return dict(tokens)


def as_in_truth(review):
    status = review.get("status", "ok" if "found" in review else "unknown")
    stated = {key: review[key] for key in ("lane", "model", "effort", "tokens")}
    return stated | {"start": review["started_at"], "status": status, "must_fix": review.get("found")}


@pytest.mark.parametrize("seed", range(1, 6))
def test_a_synthetic_team_gives_the_truth_that_it_was_made_from(tmp_path, seed):
    generator = [sys.executable, TRANSCRIPTS / "make_transcripts.py", tmp_path, f"--seed={seed}", "--changes=16"]
    subprocess.run(generator, check=True)
    truth = json.loads((tmp_path / "truth.json").read_text())
    collection = collected(tmp_path, repo="")

    runs = runs_in(collection)
    assert [(run["repo"], run["branch"], run.get("pr")) for run in runs] == [
        (change["repo"], change["branch"], change["pr"]) for change in truth["changes"]
    ]
    for run, change in zip(runs, truth["changes"], strict=True):
        for review in change["reviews"]:
            del review["case"]
        assert list(map(as_in_truth, run["reviews"])) == change["reviews"]
    assert {lane: totals(collection, lane) for lane in truth["totals"]} == truth["totals"]
    assert not any(b"CANARY" in document.body or b"/home/" in document.body for document in collection.documents)
    assert read_sessions(tmp_path)[1] == []


def test_real_sessions_give_what_is_expected():
    expected = json.loads((TRANSCRIPTS / "real/expected.json").read_text())
    collection = collected(TRANSCRIPTS / "real")
    found = [(run["branch"], review.get("found")) for run in runs_in(collection) for review in run["reviews"]]
    reviews = [review for file in expected["files"].values() for review in file["reviews"]]
    assert Counter(found) == Counter((review["branch"], review["must_fix"]) for review in reviews)

    (linked,) = [run for run in runs_in(collection) if run.get("pr") == 190]
    assert linked["reviews"][0]["tokens"] == reviews[0]["tokens_at_least"]
    assert linked["reviews"][0]["tokens_lower_bound"]

    # That review's last request is in no line of its own, so the expected totals lack it.
    last_request = {"input": 1, "output": 857, "cache_read": 47446, "cache_write": 2048}
    in_lines = Counter(expected["totals"]["claude_with_progress"]["all"])
    assert totals(collection, "claude") == in_lines + Counter(last_request)
    assert totals(collection, "codex") == expected["totals"]["codex"]["all"]
