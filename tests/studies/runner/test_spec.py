import codecs
import os
import shutil
import sys
from pathlib import Path

import pytest

from dialboard.studies.runner.plan import CaseKind, Judge, JudgeKind, KnownDefect, Lane, OutputFormat, Place, Preset
from dialboard.studies.runner.spec import MAX_BYTES, read_spec
from dialboard.studies.scoring.study import Split
from postmortems.parsing import UnreadableError
from tests.studies.runner.histories import History, numbered

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="its stand-in programs are scripts")

SPEC = """\
name: shop
repo: ../shop              # paths are relative to this file
repeats: 2
cases:
  - {id: rounding, base: main, patch: rounding.diff, group: logic,
     defects: [{id: d1, path: shop/tax.py, lines: 40-42, severity: high, title: Rounds twice}]}
  - {id: lost-lock, revert: fixed}
  - {id: clean, commit: tidy}
lanes:
  ruff: {command: [ruff, check, --output-format, sarif, .], format: sarif, ok_exit_codes: [0, 1]}
  mine: {command: [./review.py], format: json, timeout: 600}
  codex: {preset: codex, effort: low}
judge: location
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    history = History(tmp_path_factory.mktemp("spec").resolve())
    history.commit("Start", {"shop/tax.py": numbered(50), "rules.toml": ""})
    history.git("tag", "fixed", history.commit("Fix the lock", {"shop/tax.py": numbered(50, l5="lock")}))
    history.git("tag", "tidy", history.commit("Tidy", {"shop/cart.py": "cart\n"}))
    history.patch("rounding.diff", {"shop/tax.py": numbered(50, l5="lock", l41="twice")})
    (history.parent / "bin").mkdir()
    for name in ("bin/ruff", "bin/codex", "bin/python", "study/review.py"):
        (history.parent / name).touch(0o755)
    for name in ("plain.py", "rules.toml"):
        (history.study / name).touch(0o644)
    (history.parent / "bin/git").symlink_to(shutil.which("git"))
    return history


@pytest.fixture(autouse=True)
def only_stand_ins_on_path(shop, monkeypatch):
    monkeypatch.setenv("PATH", str(shop.parent / "bin"))


def saved(shop, old="", new=""):
    assert old in SPEC
    path = shop.study / "study.yaml"
    path.write_text(SPEC.replace(old, new, 1), encoding="utf-8")
    return path


def test_the_manuals_spec_is_read(shop, monkeypatch):
    monkeypatch.chdir(shop.parent)
    spec = read_spec(Path(os.path.relpath(saved(shop))))
    assert (spec.name, spec.repo, spec.repeats, spec.judge) == ("shop", shop.folder, 2, Judge())
    assert [case.kind for case in spec.cases] == list(CaseKind)
    rounding = spec.cases[0]
    assert (rounding.patch, rounding.group, rounding.split) == (shop.study / "rounding.diff", "logic", Split.HELD_OUT)
    assert rounding.defects[0].defect == KnownDefect("d1", (Place("shop/tax.py", ((40, 42),)),), "high", "Rounds twice")
    ruff, mine, codex = spec.lanes
    assert ruff.command == (str(shop.parent / "bin/ruff"), "check", "--output-format", "sarif", ".")
    assert (ruff.format, ruff.ok_exit_codes) == (OutputFormat.SARIF, (0, 1))
    assert (mine.command, mine.timeout) == ((str(shop.study / "review.py"),), 600)
    program = str(shop.parent / "bin/codex")
    assert codex == Lane("codex", (program,), preset=Preset.CODEX, effort="low", written_command=("codex",))


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + SPEC.replace("\n", "\r\n").encode(),
        SPEC.encode("utf-16"),
        SPEC.replace("repeats: 2", "Repeats:\t2").replace("sarif, ok_exit_codes", "SARIF, ok-exit-codes").encode(),
    ],
)
def test_a_spec_is_the_same_however_it_was_saved(shop, data):
    path = saved(shop)
    clean = read_spec(path)
    path.write_bytes(data)
    assert read_spec(path) == clean


@pytest.mark.parametrize("word", ["1234567", "12e4567", "0123456", "no", "null", "1.10"])
def test_what_yaml_would_take_for_a_number_stays_text(shop, word):
    shop.git("tag", word, "tidy")
    case = read_spec(saved(shop, "id: clean, commit: tidy", f"id: {word}, commit: {word}")).cases[2]
    assert (case.id, case.commit) == (word, shop.git("rev-parse", "tidy"))


def test_the_optional_keys_are_read(shop):
    keys = "split: calibration, defects: [{id: d, path: a.py, lines: [1-2, 7], neutral: true}]"
    case = read_spec(saved(shop, "commit: tidy", f"commit: tidy, {keys}")).cases[2]
    assert case.split is Split.CALIBRATION
    assert case.defects[0].defect == KnownDefect("d", (Place("a.py", ((1, 2), (7, 7))),), neutral=True)
    lane = read_spec(saved(shop, "preset: codex", "preset: claude, model: opus, command: [./review.py, -v]")).lanes[2]
    assert (lane.preset, lane.model, lane.command) == (Preset.CLAUDE, "opus", (str(shop.study / "review.py"), "-v"))
    assert read_spec(saved(shop, "location", "lead")).judge == Judge(JudgeKind.LEAD, "lead")
    judge = read_spec(saved(shop, "location", "{command: [python, plain.py], name: judge/v1}")).judge
    assert (judge.kind, judge.name, judge.command[1]) == (JudgeKind.COMMAND, "judge/v1", str(shop.study / "plain.py"))


def test_an_argument_is_a_file_beside_the_spec_unless_the_repository_has_it_too(shop):
    kept = ["rules.toml", ".", "./...", "shop/tax.py", "", "$HOME; *", "x" * 5000]
    written = ", ".join(f'"{argument}"' for argument in kept)
    lane = read_spec(saved(shop, "[./review.py]", f"[python, plain.py, ./rules.toml, {written}]")).lanes[1]
    assert list(lane.command[1:]) == [str(shop.study / "plain.py"), str(shop.study / "rules.toml"), *kept]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats: 2", "repeat: 2", "line 3: the spec has no key “repeat”. Did you mean “repeats”?"),
        ("repeats: 2", "name: again", "line 3: name is given twice. The first is on line 1"),
        ("repeats: 2", "repeats: 0", "line 3: repeats is “0”. It must be a number from 1 to 100"),
        ("repeats: 2", "repeats: 101", "line 3: repeats is “101”"),
        ("repeats: 2", "repeats: 1.5", "line 3: repeats is “1.5”. It must be a whole number"),
        ("name: shop", "name: " + "n" * 201, "line 1: name must have 1 to 200 characters"),
        ("name: shop\n", "", "line 1: the spec needs the key “name”"),
        ("../shop", "../nowhere", "line 2: repo is “../nowhere”, which can't be read: cannot change to"),
        ("../shop", "../bin", "line 2: repo is “../bin”, which can't be read: not a git repository"),
        ("base: main", "base: trunk", "line 5: the repository has no commit “trunk”"),
        ("base: main", "base: --all", "line 5: the repository has no commit “--all”"),
        ("base: main", "base: ^main", "line 5: the repository has no commit “^main”"),
        ("rounding.diff", "gone.diff", "line 5: there is no file “gone.diff”"),
        ("40-42", "42-40", "line 6: lines is “42-40”"),
        ("40-42", "0", "line 6: lines is “0”"),
        ("40-42", "forty", "line 6: lines is “forty”. Write 40, 40-42"),
        ("path: shop/tax.py, ", "", "line 6: lines need the path"),
        ("path: shop/tax.py, lines: 40-42, ", "", "line 6: the defect “d1” needs a path"),
        ("high", "huge", "line 6: severity is “huge”. It must be one of low, medium, high, critical"),
        ("Rounds twice", "Rounds, twice", "line 6: a defect has no key “twice”. Between braces, text with a comma"),
        ("twice}]", "twice}, {id: d1}]", "line 6: the id “d1” is given twice"),
        ("revert: fixed", "revert: fixed, commit: tidy", "line 7: the case “lost-lock” has revert and commit"),
        ("revert: fixed", "revert: fixed, defects: []", "line 7: an undone fix has a defect"),
        ("revert: fixed", "group: a", "line 7: the case “lost-lock” needs one of patch, revert and commit"),
        ("id: clean", "id: rounding", "line 8: the id “rounding” is given twice. The first is on line 5"),
        ("id: clean", "id: [clean]", "line 8: id must be text"),
        ("commit: tidy", "commit: 8d1e0f4", "line 8: the repository has no commit “8d1e0f4”"),
        ("[ruff, check, --output-format, sarif, .]", "ruff check .", "line 10: a command is never run by a shell"),
        ("[ruff, check, --output-format, sarif, .]", "[ruff check .]", "line 10: there is no program “ruff check .”"),
        ("[ruff,", "[rough,", "line 10: there is no program “rough” on PATH"),
        ("[0, 1]", "[0, one]", "line 10: ok_exit_codes is “one”"),
        ("[./review.py]", "[]", "line 11: command is empty"),
        ("./review.py", "./gone.py", "line 11: there is no program “./gone.py”"),
        ("./review.py", "./plain.py", "line 11: “./plain.py” can't be run"),
        ("./review.py", "review.py", "line 11: “review.py” is not on PATH. For the file beside the spec"),
        ("./review.py", "python, reveiw.py", "line 11: there is no file “reveiw.py”"),
        ("./review.py", 'python, "\\0"', "line 11: an argument has a NUL"),
        ("format: json", "format: xml", "line 11: format is “xml”. It must be one of sarif, json"),
        ("format: json, ", "", "line 11: the lane “mine” needs a format"),
        ("timeout: 600", "timeout: 10m", "line 11: timeout, in seconds, is “10m”"),
        ("timeout: 600", "timeout: nan", "line 11: timeout, in seconds, is “nan”"),
        ("timeout: 600", "model: big", "line 11: model is for a preset"),
        ("  mine:", "  RUFF:", "line 11: the lane “RUFF” is given twice. The first is on line 10"),
        ("  mine:", "\tmine:", "line 11: not valid YAML"),
        ("preset: codex", "preset: claude", "line 12: there is no program “claude” on PATH"),
        ("preset: codex", "preset: gemini", "line 12: preset is “gemini”. It must be one of codex, claude"),
        ("effort: low", "format: json", "line 12: a preset has its own format"),
        ("preset: codex, effort: low", "timeout: 5", "line 12: the lane “codex” needs a command or a preset"),
        ("location", "nearness", "line 13: judge is “nearness”"),
        ("location", "{name: mine}", "line 13: judge needs the key “command”"),
        ("location", "[location", "line 13: not valid YAML"),
        ("location", "\x07", "line 13: not valid YAML"),
        ("location", "*gone", "line 13: not valid YAML: found undefined alias"),
        pytest.param("location", "[" * 100_000, "line 13: not valid YAML", id="deep"),
        pytest.param("location", "#" * MAX_BYTES, "it is over the limit of 1 MB", id="large"),
        pytest.param(SPEC, "# nothing", "it is empty", id="empty"),
        pytest.param(SPEC, "- a list", "line 1: the spec must be written as key: value", id="list"),
    ],
)
def test_a_mistake_is_named_with_its_line(shop, old, new, message):
    with pytest.raises(UnreadableError) as refused:
        read_spec(saved(shop, old, new))
    assert str(refused.value).startswith(message)


def test_a_spec_may_not_have_more_lanes_than_a_study(shop):
    lanes = [f"lane{number}: {{command: [ruff], format: json}}" for number in range(201)]
    with pytest.raises(UnreadableError, match="line 206: a study may have 200 lanes"):
        read_spec(shop.spec("{id: a, commit: main}", lanes=lanes))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("```yaml\nname: shop\n```\n", "line 1: .*Remove the lines of backticks"),
        ("name: shop\n---\n", "line 2: .*one document, so remove this line"),
        ("name:\xa0shop\nrepo: ../shop\n", "Line 1 has a no-break space"),
        ("name: shop\n\trepo: ../shop\n", "line 2: .*Indent with spaces"),
    ],
)
def test_what_pasting_brings_in_is_named(tmp_path, text, said):
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(UnreadableError, match=said):
        read_spec(tmp_path / "study.yaml")
