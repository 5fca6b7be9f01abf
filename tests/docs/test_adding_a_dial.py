"""Follow docs/adding-a-dial.md in a copy of the source, and run the copy on what the release stored."""

import os
import re
import shutil
import subprocess
import sys

from tests.support import ROOT

PAGE = (ROOT / "docs/adding-a-dial.md").read_text()


def follow_the_recipe(source):
    new_file, registry = re.findall(r"`(dialboard/rules/dials/\w+\.py)`", PAGE)
    [definition] = re.findall(r"(?s)```python\n(.*?)```", PAGE)
    (source / new_file).write_text(definition)

    text = (source / registry).read_text()
    for kept, added in re.findall(r"```diff\n (.*\n)\+(.*\n)```", PAGE):
        assert text.count(kept) == 1
        text = text.replace(kept, kept + added)
    (source / registry).write_text(text)


def test_the_recipe_gives_a_working_dial_on_the_data_of_the_release(tmp_path):
    for folder in ("dialboard", "postmortems", "templates", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    follow_the_recipe(tmp_path)

    inherited = {name: value for name, value in os.environ.items() if name in ("PATH", "SYSTEMROOT", "TMPDIR")}
    checks = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--basetemp", tmp_path / "tmp", "tests/docs/with_the_new_dial.py"],
        cwd=tmp_path,
        env=inherited | {"PYTHONPATH": str(tmp_path), "HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert checks.returncode == 0, checks.stdout + checks.stderr
    assert "3 passed" in checks.stdout
