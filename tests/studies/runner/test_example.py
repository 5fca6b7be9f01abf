"""The example, and a draft of its repository, run with the real linters."""

import json
import shlex
from pathlib import Path

import pytest

from dialboard.management.study_actions import specs
from dialboard.management.study_actions.specs import write_example
from postmortems.parsing import UnreadableError
from tests.processes import dialboard


def follow(home, *arguments):
    """Run a command and then the one that it names as next. Return the reviews of the study that they wrote."""
    first = dialboard(home, "study", *arguments)
    assert first.returncode == 0, first.stderr
    _, *named = shlex.split(first.stdout.partition("Next: ")[2])
    second = dialboard(home, *named, "--jobs", "2")
    assert second.returncode == 0, second.stderr
    rows = [json.loads(line) for line in Path(named[-1]).read_text(encoding="utf-8").splitlines()]
    reviews = [row for row in rows if row["type"] == "review"]
    assert {review.get("status", "ok") for review in reviews} == {"ok"}
    return reviews


def matched(reviews, lane):
    cases = set()
    for review in reviews:
        if review["lane"] == lane and any(finding.get("matches") for finding in review["findings"]):
            cases.add(review["case"])
    return cases


def test_each_linter_finds_its_own_kind_of_defect(tmp_path):
    reviews = follow(tmp_path / "home", "example", tmp_path / "my study")
    assert len(reviews) == 18
    assert matched(reviews, "ruff") == {"shared-cart", "renaming", "charge"}
    assert matched(reviews, "bandit") == {"injection", "receipt", "charge"}


def test_a_draft_runs_as_it_is(tmp_path):
    write_example({"folder": tmp_path / "example"})
    reviews = follow(tmp_path / "home", "cases", tmp_path / "example/shop", "--out", tmp_path / "draft.yaml")
    assert len(reviews) == 10
    assert len(matched(reviews, "ruff")) == len(matched(reviews, "bandit")) == 1


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "study.yaml").write_text("mine")
    with pytest.raises(UnreadableError, match="is in use"):
        write_example({"folder": tmp_path})
    assert (tmp_path / "study.yaml").read_text() == "mine"


def test_a_missing_linter_is_named_before_anything_is_built(tmp_path, monkeypatch):
    monkeypatch.setattr(specs, "find_program", {"ruff": "ruff"}.get)
    with pytest.raises(UnreadableError, match=r"needs bandit\. Run: pip install"):
        write_example({"folder": tmp_path / "example"})
    assert not (tmp_path / "example").exists()
