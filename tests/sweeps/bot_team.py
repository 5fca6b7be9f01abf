"""A synthetic team with four review bots, of which Copilot finds nothing that the others don't.

To fill DIALBOARD_HOME from it: python -m tests.sweeps.bot_team [PULL_REQUESTS]
"""

import os
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from random import Random

from tests.sweeps import bot_layouts
from tests.sweeps.bot_layouts import RABBIT, REVIEWERS, Finding
from tests.sweeps.github import PREFIX, TOKEN, GitHub

REDUNDANT = "copilot"
DAYS = 80
_CHANCE_TO_FIND = {"coderabbit": 0.6, "bugbot": 0.5, "codex": 0.45}
_MODULES = ("cart", "tax", "refund", "stock", "coupon", "invoice", "shipping", "search")
_OPENINGS = {"coderabbit": "", "bugbot": "In this change, ", "codex": "As written, ", "copilot": "It looks like "}
# A title, a cause, and two wordings of what follows from it.
_DEFECTS = (
    ("Total is rounded twice", "`total` is rounded per line and again on the sum",
     "so invoices are off by a cent", "which makes the rounded total drift by cents"),
    ("Lock is not released on error", "`reserve` acquires the lock but an exception skips the release",
     "so later callers block forever", "and the lock stays held after the error"),
    ("Query is built from user input", "the SQL query interpolates `term` from the request",
     "which allows SQL injection", "so an attacker can inject SQL"),
    ("Last page is dropped", "the pagination loop stops at `pages - 1`",
     "so the last page is never fetched", "and records on the last page are lost"),
    ("Retry charges twice", "the payment retry sends no idempotency key",
     "so a timeout charges the customer twice", "and a retry can duplicate the charge"),
    ("Missing owner check", "the handler loads the order by id without checking its owner",
     "so any user can read another's order", "which exposes orders to other users"),
    ("Naive datetime compared with aware", "`expires_at` is timezone aware while `datetime.now()` is naive",
     "so the comparison raises TypeError", "and comparing them raises a TypeError"),
    ("Cache is stale after update", "`save` writes the price but never invalidates the cache",
     "so readers see the stale price", "and the stale cached price is served"),
    ("Empty list divides by zero", "`average` divides by `len(items)` with no guard",
     "so an empty list raises ZeroDivisionError", "and crashes when the list is empty"),
    ("Coroutine is never awaited", "`send_receipt` is async but is called without await",
     "so the receipt is never sent", "and the coroutine never runs"),
)  # fmt: skip
_NITPICK = Finding("Name the magic number", "`86400` would read better as a constant.", "src/limits.py", 30, False)


@dataclass
class Truth:
    """What was planted, by lane. `alone` counts the grave findings that no other bot made."""

    grave: Counter = field(default_factory=Counter)
    alone: Counter = field(default_factory=Counter)
    refusals: Counter = field(default_factory=Counter)
    reviewed: set = field(default_factory=set)


def add_team(github, pulls=300):
    """Fill the stand-in with pull requests of the last weeks. No bot speaks on every 25th."""
    random = Random(13)
    truth = Truth()
    github.pace = timedelta(minutes=2)
    start = datetime.now(UTC) - timedelta(days=DAYS + 1)
    for number in range(1, pulls + 1):
        github.now = start + timedelta(days=DAYS * number / pulls)
        pull = github.pull(number)
        if number % 25:
            _review(pull, random, truth)
            truth.reviewed.add(number)
        pull.review("ada", "Looks good.", "APPROVED")
        if number <= pulls - 3:
            pull.merge()
    return truth


def _review(pull, random, truth):
    refusing = {lane for lane in REVIEWERS if random.random() < 0.03}
    findings = {lane: [] for lane in REVIEWERS if lane not in refusing}
    first, second, late = random.sample(_DEFECTS, 3)
    for defect in (first, second)[: random.choice((0, 1, 1, 2))]:
        _plant(defect, findings, random, truth)
    for lane in sorted(refusing):
        bot_layouts.refuse(pull, lane)
        truth.refusals[lane] += 1
    comments = {lane: REVIEWERS[lane](pull, found) for lane, found in findings.items()}
    if comments.get("coderabbit"):
        _answer(pull, comments["coderabbit"][0])
    if "bugbot" in findings and random.random() < 0.15:
        bot_layouts.bugbot(pull.commit(), [_worded(late, "bugbot", "src/checkout.py", 50)])
        truth.grave["bugbot"] += 1
        truth.alone["bugbot"] += 1
    if "coderabbit" in findings and random.random() < 0.1:
        pull.commit().review(RABBIT, bot_layouts.rabbit_review(0, [_NITPICK]))


def _plant(defect, findings, random, truth):
    path = f"src/{random.choice(_MODULES)}.py"
    line = random.randrange(20, 400)
    finders = [lane for lane, chance in _CHANCE_TO_FIND.items() if lane in findings and random.random() < chance]
    if finders and REDUNDANT in findings and random.random() < 0.5:
        finders.append(REDUNDANT)
    for lane in finders:
        findings[lane].append(_worded(defect, lane, path, line + random.randrange(3)))
    truth.grave.update(finders)
    if len(finders) == 1:
        truth.alone.update(finders)


def _worded(defect, lane, path, line):
    title, cause, effect, other_effect = defect
    if lane in ("bugbot", "copilot"):
        effect = other_effect
    return Finding(title, f"{_OPENINGS[lane]}{cause}, {effect}.", path, line)


def _answer(pull, comment):
    """The author replies, CodeRabbit replies to that, and it marks its finding as addressed."""
    place = {"path": comment["path"], "line": comment["line"], "in_reply_to_id": comment["id"]}
    pull.inline("ada", "Fixed, thanks.", **place)
    pull.inline(
        RABBIT, "`@ada`, thanks for the fix!\n\n<!-- This is an auto-generated reply by CodeRabbit -->", **place
    )
    pull.github.edit(comment, f"{comment['body']}\n\n✅ Addressed in commit {pull.sha[:7]}")


def _fill_home(pulls=300):
    with GitHub() as github:
        add_team(github, pulls)
        environment = {"GITHUB_API_URL": github.url + PREFIX, "GITHUB_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}
        command = [sys.executable, "-m", "dialboard", "sweep", "github", github.name, "--bots"]
        return subprocess.run(command, env=os.environ | environment).returncode


if __name__ == "__main__":
    sys.exit(_fill_home(*map(int, sys.argv[1:])))
