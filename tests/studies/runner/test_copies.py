import os
import shutil
import sys

import pytest

from dialboard.studies.runner.copies import fresh_copy
from dialboard.studies.runner.git import GitError
from tests.studies.runner.histories import History, git, numbered

needs_posix_files = pytest.mark.skipif(sys.platform != "linux", reason="other systems lack such files and names")


@pytest.fixture
def shop(tmp_path):
    history = History(tmp_path)
    history.commit("Start", {"tax.py": numbered(30)})
    history.commit("Fix the rounding", {"tax.py": numbered(30, l20="right"), "test_tax.py": "rounding\n"})
    return history


def state_of(folder):
    state = {}
    for path in [folder, *folder.rglob("*")]:
        state[path] = (path.stat().st_mtime_ns, path.read_bytes() if path.is_file() else None)
    return state


def test_a_copy_has_two_commits_and_nothing_else(shop):
    shop.git("remote", "add", "origin", "https://example.com/shop.git")
    case = shop.case("{id: rounding, revert: main}")
    with fresh_copy(case) as copy:
        assert git(copy, "log", "--all", "--format=%s%d") == "Change (HEAD -> change)\nBase (base)"
        assert git(copy, "status", "--porcelain", "--ignored") == ""
        assert git(copy, "fsck", "--unreachable", "--no-reflogs") == ""
        assert len(git(copy, "cat-file", "--batch-all-objects", "--batch-check").split("\n")) == 6
        assert git(copy, "reflog", "--all") == ""
        assert not (copy / ".git/objects/info/alternates").exists()
        assert not copy.is_relative_to(case.store.parent)
        traces = str(copy.relative_to(shop.parent)).removeprefix(case.store.parent.name)
        traces += git(copy, "log", "--format=raw")
        for path in copy.rglob("*"):
            traces += path.name + (path.read_text("latin-1") if path.is_file() else "")
    for word in ("rounding", "secret-study", "shop", "Fixer", "prepared", shop.git("rev-parse", "main")):
        assert word not in traces
    assert not copy.parent.exists()


def test_a_control_has_the_same_marks_as_a_defect(shop):
    marks = set()
    for case in shop.prepared(shop.spec("{id: a, revert: main}", "{id: b, commit: main}")):
        with fresh_copy(case) as copy:
            log = git(copy, "log", "--format=%an %ae %aI %cn %ce %cI %B %d")
            marks.add((copy.name, log, (copy / ".git/config").read_text()))
    assert len(marks) == 1


def test_beside_a_revert_a_commit_changes_no_tests_either(shop):
    total = shop.commit("Add a total", {"total.py": "sum\n", "test_total.py": "total\n", "CHANGELOG.md": "Total\n"})
    only_tests = shop.commit("Test more", {"test_total.py": "more\n"})
    control = f"{{id: control, commit: {total}}}"
    cases = shop.prepared(
        shop.spec(
            control,
            f"{{id: bad-test, commit: {total}, defects: [{{id: d1, path: test_total.py}}]}}",
            f"{{id: somewhere, commit: {total}, defects: [{{id: d1}}]}}",
            f"{{id: only-tests, commit: {only_tests}}}",
            "{id: fix, revert: main~2}",
            more="judge: lead",
        )
    )
    whole = ["CHANGELOG.md", "test_total.py", "total.py"]
    assert {case.id: sorted(case.change.changed_lines) for case in cases} == {
        "control": ["total.py"],
        "bad-test": ["test_total.py", "total.py"],
        "somewhere": whole,
        "only-tests": ["test_total.py"],
        "fix": ["tax.py"],
    }
    assert cases[0].changed_tree == shop.git("rev-parse", f"{total}:")
    assert sorted(shop.case(control).change.changed_lines) == whole


def test_what_one_lane_does_to_its_copy_reaches_no_other(shop):
    case = shop.case("{id: a, revert: main}")
    with fresh_copy(case) as first, fresh_copy(case) as second:
        for path in first.rglob("*"):
            if path.is_file():
                path.chmod(0o600)
                path.write_text("spoiled")
        with fresh_copy(case) as third:
            for copy in (second, third):
                assert (copy / "tax.py").read_text() == numbered(30)
                assert git(copy, "fsck") == git(copy, "status", "--porcelain") == ""


@needs_posix_files
def test_removing_a_copy_follows_no_link(shop):
    with fresh_copy(shop.case("{id: a, revert: main}")) as copy:
        (copy / "link").symlink_to(shop.folder)
    assert not copy.parent.exists()
    assert (shop.folder / "tax.py").exists()


@pytest.mark.parametrize("form", ["loose", "packed", "bare", "worktree"])
def test_the_users_repository_is_never_touched(shop, form):
    shop.patch("p.diff", {"tax.py": numbered(30)})
    shop.write({"tax.py": "unsaved work", "untracked.py": "more"})
    repo = "../shop"
    if form == "packed":
        shop.git("gc", "-q")
    if form == "bare":
        repo = "../shop/bare.git"
        shop.git("clone", "-q", "--bare", ".", "bare.git")
    if form == "worktree":
        repo = "../shop/linked"
        shop.git("worktree", "add", "-q", "linked")
    for path in shop.folder.rglob("*"):
        os.utime(path, (1e9, 1e9))
    before = state_of(shop.folder)
    spec = shop.spec("{id: a, revert: main}", "{id: b, commit: main}", "{id: c, patch: p.diff}", repo=repo)
    for case in shop.prepared(spec):
        with fresh_copy(case) as copy:
            assert (copy / "tax.py").read_text().startswith("line 1")
            assert not (copy / "untracked.py").exists()
    assert state_of(shop.folder) == before


def test_a_partial_clone_is_not_filled_in(shop):
    shop.git("config", "uploadpack.allowFilter", "true")
    git(shop.parent, "clone", "-q", "--filter=blob:none", shop.folder.as_uri(), "partial")
    before = state_of(shop.parent / "partial")
    with pytest.raises(GitError, match="partial clone"):
        shop.case("{id: a, revert: main}", repo="../partial")
    assert state_of(shop.parent / "partial") == before


def test_a_spec_and_patches_that_were_committed_are_left_out(shop):
    shop.study = shop.folder / "study"
    patch = shop.parent / "study/p.diff"
    shop.write({"tax.py": numbered(30)})
    shop.git("diff", f"--output={patch}")
    shop.git("checkout", "tax.py")
    files = {"study/study.yaml": "an older spec", "study/p.diff": patch.read_bytes(), "old/p.diff": patch.read_bytes()}
    shop.commit("Add a study", files | {"study/review.py": "pass"})
    with fresh_copy(shop.case("{id: a, patch: p.diff}", repo="..")) as copy:
        for branch in ("base", "change"):
            assert git(copy, "ls-tree", "-r", "--name-only", branch) == "study/review.py\ntax.py\ntest_tax.py"


@needs_posix_files
def test_every_file_is_as_it_was_committed(shop):
    odd_names = ["a b.py", 'quo"te.py', "tab\there.py", "new\nline.py", "ünï.py", "-n.py", ":(top)*.py"]
    files = dict.fromkeys(odd_names, b"x\n")
    files |= {
        "hidden.py": b"kept\n",
        "stamp.py": b"$Format:%H$ $Id$\n",
        "crlf.txt": b"a\r\nb\r\n",
        "lf.txt": b"a\nb\n",
        "ignored.log": b"tracked\n",
        "run.sh": b"#!/bin/sh\n",
        "image.bin": b"\0\xff",
        os.fsdecode(b"caf\xe9.py"): b"x\n",
    }
    shop.write(files)
    (shop.folder / "run.sh").chmod(0o755)
    (shop.folder / "link").symlink_to("tax.py")
    shop.git("add", "--all")
    attributes = "hidden.py export-ignore\nstamp.py export-subst ident\n*.txt text eol=crlf\n*.py -diff\n"
    shop.write({".gitattributes": attributes, ".gitignore": "*.log\n"})
    shop.git("add", ".gitattributes", ".gitignore")
    shop.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    shop.git("commit", "-qm", "Odd files")

    case = shop.case("{id: a, commit: main}")
    assert case.changed_tree == shop.git("rev-parse", "main:")
    for name in [*odd_names, "caf\ufffd.py"]:
        assert case.change.changed_lines[name] == {1}
    with fresh_copy(case) as copy:
        assert {name: (copy / name).read_bytes() for name in files} == files
        assert os.access(copy / "run.sh", os.X_OK)
        assert str((copy / "link").readlink()) == "tax.py"
        assert list((copy / "vendor").iterdir()) == []
        assert git(copy, "-c", "core.autocrlf=true", "status", "--porcelain") == ""
    assert shop.case("{id: a, revert: main}").changed_tree == shop.git("rev-parse", "main~:")


@needs_posix_files
def test_the_users_settings_hooks_and_variables_change_nothing(shop, tmp_path, monkeypatch):
    shop.patch("p.diff", {"tax.py": numbered(30, l20="trailing  ")})
    spec = shop.spec("{id: a, revert: main}", "{id: b, patch: p.diff}")
    plain = shop.prepared(spec)

    home = tmp_path / "home"
    (home / "hooks").mkdir(parents=True)
    for hook in ("reference-transaction", "post-index-change"):
        (home / "hooks" / hook).write_text(f"#!/bin/sh\ntouch {home}/hooked\n")
        (home / "hooks" / hook).chmod(0o755)
    (home / "git").mkdir()
    (home / "git/attributes").write_text("* -diff\n")
    settings = f"[core]\nautocrlf=true\nhooksPath={home}/hooks\n[commit]\ngpgsign=true\n[apply]\nwhitespace=fix\n"
    (home / ".gitconfig").write_text(settings)
    shutil.copy(home / ".gitconfig", shop.folder / ".git/config.more")
    shop.git("config", "include.path", "config.more")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_AUTHOR_NAME"):
        monkeypatch.setenv(name, str(home / "elsewhere"))

    for expected, case in zip(plain, shop.prepared(spec), strict=True):
        assert (case.changed_tree, case.change) == (expected.changed_tree, expected.change)
        with fresh_copy(case) as copy:
            assert b"\r" not in (copy / "tax.py").read_bytes()
            assert git(copy, "log", "--format=%an") == "Developer\nDeveloper"
    assert not (home / "hooked").exists()
    assert not (home / "elsewhere").exists()


def test_a_repository_with_longer_hashes_works(tmp_path):
    shop = History(tmp_path, "--object-format=sha256")
    shop.commit("Start", {"tax.py": "wrong\n"})
    shop.commit("Fix", {"tax.py": "right\n", "test_tax.py": "pass\n"})
    with fresh_copy(shop.case("{id: a, revert: main}")) as copy:
        assert git(copy, "diff", "--name-only", "base") == "tax.py"
