"""The manual's recipe for a new figure, followed to the letter on a copy of the source."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.processes import _environment, sql
from tests.releases import write_data_folder
from tests.support import ROOT

WEEK = "2026-W30"


@pytest.fixture(scope="module")
def source_with_the_figure(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for folder in ("dialboard", "postmortems", "templates"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    recipe = (ROOT / "docs" / "adding-a-figure.md").read_text(encoding="utf-8")
    definition, its_import, its_line = re.findall(r"```python\n(.*?)```", recipe, re.DOTALL)
    new_file = re.search(r"Create `(.+?)`", recipe)[1]
    listing = copy / re.search(r"In `(.+?)`, import", recipe)[1]

    (copy / new_file).write_text(definition, encoding="utf-8")
    before, start, after = listing.read_text(encoding="utf-8").partition("\nFIGURES: list[type[Figure]] = [\n")
    listing.write_text(before + its_import + start + its_line + after, encoding="utf-8")
    return copy


def report(source, home, format_):
    done = subprocess.run(
        [sys.executable, "-m", "dialboard", "report", "--week", WEEK, "--format", format_, "--long"],
        env=_environment(home, DATABASE_URL="", PYTHONPATH=str(source)),
        cwd=source,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def lines_in_the_stored_runs(home):
    week = "day BETWEEN '2026-07-20' AND '2026-07-26'"
    rows = sql(home, f"SELECT data FROM postmortems_storedrun WHERE {week} AND NOT excluded", url="")
    return [lines for (data,) in rows if (lines := json.loads(data)["pr_size"]["additions"])]


@pytest.mark.parametrize("opened_before", [False, True], ids=["as the release left it", "already upgraded"])
def test_a_figure_from_the_recipe_counts_past_runs_with_no_reparse(source_with_the_figure, tmp_path, opened_before):
    home = tmp_path / "home"
    write_data_folder(home)
    if opened_before:
        assert "lines_added" not in json.loads(report(ROOT, home, "json"))

    figures = json.loads(report(source_with_the_figure, home, "json"))

    lines = lines_in_the_stored_runs(home)
    assert lines
    assert (figures["lines_added"], figures["runs_with_lines_added"]) == (sum(lines), len(lines))
    assert f"| {sum(lines):,} lines | {len(lines)} run" in report(source_with_the_figure, home, "markdown")
