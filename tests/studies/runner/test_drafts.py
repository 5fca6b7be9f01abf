import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path

import pytest

from dialboard.management.study_actions.specs import add_cases_arguments, draft_cases
from dialboard.studies.runner import drafts
from dialboard.studies.runner.plan import CaseKind, Preset
from dialboard.studies.runner.spec import read_spec
from postmortems.parsing import UnreadableError
from tests.studies.runner.histories import History, git, numbered

needs_scripts = pytest.mark.skipif(sys.platform == "win32", reason="its stand-in programs are scripts")


@pytest.fixture
def shop(tmp_path):
    history = History(tmp_path.resolve())
    history.commit("Start", {"tax.py": numbered(30)})
    return history


@pytest.fixture
def stand_ins(shop, monkeypatch):
    """Make the only programs on PATH git, and empty files with the names of the agents."""
    folder = shop.parent / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    for name in ("codex", "claude"):
        (folder / name).touch(0o755)
    monkeypatch.setenv("PATH", str(folder))


def cases(*arguments):
    parser = ArgumentParser()
    add_cases_arguments(parser)
    return "\n".join(draft_cases(vars(parser.parse_args(map(str, arguments)))))


def drafted(shop, *options, repo=None):
    out = shop.study / "draft.yaml"
    cases(repo or shop.folder, "--out", out, *options)
    return read_spec(out)


def commits_of(spec, kind):
    return [case.commit for case in spec.cases if case.kind is kind]


def test_fixes_come_likeliest_first_and_a_commit_that_was_fixed_is_no_control(shop):
    control = shop.commit("Add fixtures and a fixed-width prefix", {"cart.py": numbered(9)})
    shop.commit("Round the tax", {"tax.py": numbered(30, l20="wrong")})
    said = shop.commit("tax: fix the rounding", {"tax.py": numbered(30, l20="right")})
    hinted = shop.commit("Prevent a second charge", {"pay.py": "once\n"})
    tested = shop.commit("Count pence", {"tax.py": numbered(30, l20="right", l3="pence"), "test_tax.py": "pence\n"})
    spec = drafted(shop)
    assert commits_of(spec, CaseKind.REVERT) == [said, hinted, tested]
    assert commits_of(spec, CaseKind.COMMIT) == [control]
    assert len(shop.prepared(spec.path)) == 4
    assert "guesses" in spec.path.read_text().splitlines()[0]


def test_chores_large_fixes_and_what_was_reverted_are_left_out(shop):
    fix = shop.commit("Fixed a crash", {"a.py": "a\n"})
    shop.commit("Fix a typo", {"b.py": "b\n"})
    shop.commit("fix: flaky tests", {"c.py": "c\n"})
    shop.commit("Fix the manual", {"README.md": "d\n", "tests/a.py": "d\n"})
    shop.commit("Fix the workflow", {".github/check.py": "e\n", "uv.lock": "e\n"})
    shop.commit("Fix everything", {"f.py": numbered(101)})
    shop.commit("Fix it wrongly", {"g.py": "g\n"})
    shop.git("revert", "--no-edit", "HEAD")
    assert [case.commit for case in drafted(shop).cases] == [fix]


def test_the_number_of_cases_can_be_chosen(shop):
    fixes = [shop.commit(f"Fix {number}", {f"fix{number}.py": "a\n"}) for number in range(3)]
    shop.commit("Add a cart", {"cart.py": "a\n"})
    assert [case.commit for case in drafted(shop, "--fixes", 2, "--controls", 0).cases] == [fixes[2], fixes[1]]


def test_a_subject_stays_text(shop):
    subject = 'Fix "a": {b} #c \x1b[31m\u2028lanes: \x85{d: e}\r\uffff'
    shop.commit(subject, {"tax.py": "b\n"})
    spec = drafted(shop)
    assert [case.kind for case in spec.cases] == [CaseKind.REVERT]
    assert spec.path.read_text(encoding="utf-8").replace("\n", "").isprintable()


@pytest.mark.parametrize("form", ["--bare", "--depth=2"])
def test_a_bare_or_shallow_clone_gives_cases_that_can_be_prepared(shop, form):
    shop.commit("Fix one", {"tax.py": numbered(30, l5="a")})
    newest = shop.commit("Fix two", {"tax.py": numbered(30, l5="a", l20="b")})
    git(shop.parent, "clone", "-q", form, shop.folder.as_uri(), "no: 1.git")
    spec = drafted(shop, repo=shop.parent / "no: 1.git")
    assert (spec.name, spec.cases[0].commit) == ("no: 1", newest)
    assert len(shop.prepared(spec.path)) == (2 if form == "--bare" else 1)


def test_standard_output_is_only_the_spec_and_it_can_be_saved_anywhere(shop, capsys, monkeypatch):
    shop.commit("Fix", {"tax.py": "b\n"})
    monkeypatch.chdir(shop.folder)
    (shop.study / "saved.yaml").write_text(cases("."), encoding="utf-8")
    assert read_spec(shop.study / "saved.yaml").repo == shop.folder
    assert "guesses" in capsys.readouterr().err


@needs_scripts
def test_linters_are_added_unasked_but_agents_are_not(shop, stand_ins):
    shop.commit("Fix", {"tax.py": "b\n"})
    spec = drafted(shop)
    assert [lane.name for lane in spec.lanes] == ["ruff", "bandit"]
    spec.path.write_text(spec.path.read_text().replace("# codex:", "codex:"))
    assert read_spec(spec.path).lanes[2].preset is Preset.CODEX


@needs_scripts
def test_lanes_can_be_asked_for(shop, stand_ins, monkeypatch):
    shop.commit("Fix", {"tax.py": "b\n"})
    monkeypatch.chdir(shop.parent)
    Path("my review.py").touch(0o755)
    claude, mine = drafted(shop, "--lane", "Claude", "--lane", "./my review.py").lanes
    assert claude.preset is Preset.CLAUDE
    assert (mine.name, Path(mine.command[0]).resolve()) == ("my review", shop.parent / "my review.py")
    with pytest.raises(UnreadableError, match="there is no program “gemini”"):
        cases(shop.folder, "--lane", "gemini")


def test_a_draft_with_no_lane_says_so(shop, monkeypatch):
    monkeypatch.setattr(drafts, "find_program", lambda name: None)
    shop.commit("Fix", {"tax.py": "b\n"})
    assert "It has no lane yet" in cases(shop.folder, "--out", shop.study / "draft.yaml")
    with pytest.raises(UnreadableError, match="there are no lanes"):
        read_spec(shop.study / "draft.yaml")


def test_a_file_is_never_replaced(shop):
    shop.commit("Fix", {"tax.py": "b\n"})
    (shop.study / "draft.yaml").write_text("my labels")
    with pytest.raises(UnreadableError, match="exists already"):
        drafted(shop)
    assert (shop.study / "draft.yaml").read_text() == "my labels"


def test_a_folder_with_nothing_to_draft_is_refused(shop):
    git(shop.parent, "init", "-q", "empty")
    for folder, cause in [("study", "not a git repository"), ("empty", "no commits"), ("shop", "nothing to draft")]:
        with pytest.raises(UnreadableError, match=cause):
            cases(shop.parent / folder)
