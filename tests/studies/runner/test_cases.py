import codecs

import pytest

from dialboard.studies.runner.copies import fresh_copy
from dialboard.studies.runner.file_kinds import FileKind, kind_of
from dialboard.studies.runner.plan import KnownDefect, Place
from postmortems.parsing import UnreadableError
from tests.studies.runner.histories import History, git, numbered


@pytest.fixture
def shop(tmp_path):
    history = History(tmp_path)
    history.commit("Start", {"tax.py": numbered(30), "cart.py": numbered(10, l1="cart")})
    return history


def files_of(case, branch):
    with fresh_copy(case) as copy:
        names = git(copy, "ls-tree", "-r", "--name-only", branch).split("\n")
        return {name: git(copy, "show", f"{branch}:{name}") for name in names if name}


def refusal(shop, case, **keys):
    with pytest.raises(UnreadableError) as refused:
        shop.case(case, **keys)
    return str(refused.value)


def test_a_patch_is_applied_to_its_base(shop):
    shop.patch("p.diff", {"tax.py": numbered(30, l20="wrong", l21="worse"), "new.py": "a\nb\n"})
    case = shop.case("{id: a, base: main, patch: p.diff, defects: [{id: d, path: ./tax.py, lines: 20-21}]}")
    assert case.change.changed_lines == {"tax.py": {20, 21}, "new.py": {1, 2}}
    assert case.defects == (KnownDefect("d", (Place("tax.py", ((20, 21),)),)),)
    assert "wrong" in files_of(case, "change")["tax.py"]
    assert "wrong" not in files_of(case, "base")["tax.py"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda patch: codecs.BOM_UTF8 + patch,
        lambda patch: patch.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
        lambda patch: patch.decode().replace("\r\n", "\n").replace("\n", "\r\n").encode("utf-16"),
        lambda patch: patch.removesuffix(b"\n"),
    ],
)
def test_a_patch_gives_the_same_change_however_it_was_saved(shop, saved, line_end):
    shop.commit("End lines", {"tax.py": numbered(30).replace("\n", line_end)})
    patch = shop.patch("p.diff", {"tax.py": numbered(30, l20="wröng").replace("\n", line_end)})
    clean = shop.case("{id: a, patch: p.diff}")
    patch.write_bytes(saved(patch.read_bytes()))
    assert shop.case("{id: a, patch: p.diff}").changed_tree == clean.changed_tree


@pytest.mark.parametrize("name", ["tax.py", "shop/new file.py", "b/ünï.py"])
def test_a_patch_made_with_no_prefixes_changes_the_files_that_it_names(shop, name):
    shop.git("config", "diff.noprefix", "true")
    shop.patch("p.diff", {name: "wrong\n"})
    assert list(shop.case("{id: a, patch: p.diff}").change.changed_lines) == [name]


def test_a_patch_in_colour_is_refused_with_how_to_make_it(shop):
    shop.git("config", "color.diff", "always")
    shop.patch("p.diff", {"tax.py": "wrong\n"})
    assert refusal(shop, "{id: a, patch: p.diff}").endswith("Make it with git diff --no-color")


def test_a_patch_that_no_longer_applies_is_named(shop):
    shop.patch("p.diff", {"tax.py": numbered(30, l20="wrong")})
    shop.commit("Move on", {"tax.py": numbered(30, l20="other")})
    assert refusal(shop, "{id: stale, patch: p.diff}") == (
        "line 4: case “stale”: the patch “p.diff” does not apply: patch failed: tax.py:17; tax.py: patch does not apply"
    )


def test_a_patch_that_has_moved_away_from_its_defects_lines_is_refused(shop):
    shop.patch("p.diff", {"tax.py": numbered(30, l20="wrong")})
    shop.commit("Move on", {"tax.py": "new\n" * 9 + numbered(30)})
    case = "{id: a, patch: p.diff, defects: [{id: d, path: tax.py, lines: %d}]}"
    assert "changes “tax.py” from line 29" in refusal(shop, case % 20)
    assert shop.case(case % 29).change.changed_lines == {"tax.py": {29}}


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("path: taxes.py", "there is no file “taxes.py”. Did you mean “tax.py”?"),
        ("path: ../shop/elsewhere.txt", "starts at the repository's root"),
        ("path: tax.py, lines: 29-31", "“tax.py” ends at line 30"),
        ("path: cart.py, lines: 1", "the change deletes “cart.py”"),
    ],
)
def test_a_defect_must_be_in_the_changed_tree(shop, place, message):
    shop.patch("p.diff", {"tax.py": numbered(30, l20="wrong"), "cart.py": None})
    refused = refusal(shop, f"{{id: a, patch: p.diff,\n defects: [{{id: d, {place}}}]}}")
    assert refused.startswith("line 5: case “a”: ")
    assert message in refused


def test_an_old_fix_is_undone_where_it_was_made_and_is_one_defect(shop):
    fix = shop.commit("Fix: rounding", {"tax.py": numbered(30, l5="a", l20="b"), "cart.py": numbered(10)})
    shop.commit("Rewrite", {"tax.py": "all new\n"})
    case = shop.case(f"{{id: a, revert: {fix[:8]}}}")
    places = (Place("cart.py", ((1, 1),)), Place("tax.py", ((5, 5), (20, 20))))
    assert case.defects == (KnownDefect("d1", places, title="Fix: rounding"),)
    assert (case.base_tree, case.changed_tree) == tuple(shop.git("rev-parse", f"{fix}:", f"{fix}~:").split())


def test_where_undoing_only_deletes_the_defect_is_at_the_gap(shop):
    fix = shop.commit("Fix", {"tax.py": numbered(30, l9="line 9\nlock()"), "lock.py": "def lock(): ...\n"})
    case = shop.case(f"{{id: a, revert: {fix}, defects: [{{id: lock, severity: High}}]}}")
    assert case.defects == (KnownDefect("lock", (Place("lock.py"), Place("tax.py", ((9, 10),))), "high"),)
    assert case.change.changed_lines == {"lock.py": set(), "tax.py": {9, 10}}


def test_a_path_narrows_the_defect_to_the_fix_in_that_file(shop):
    fix = shop.commit("Fix", {"tax.py": numbered(30, l5="a"), "cart.py": numbered(10)})
    [defect] = shop.case(f"{{id: a, revert: {fix}, defects: [{{id: d, path: tax.py}}]}}").defects
    assert defect.places == (Place("tax.py", ((5, 5),)),)


@pytest.mark.parametrize("base", ["", ", base: main"])
def test_neither_commit_has_the_tests_or_the_notes_of_an_undone_fix(shop, base):
    old_tests = numbered(20, l1="def test_old(): ...")
    shop.commit("Test", {"tests/test_tax.py": old_tests, "CHANGELOG.md": "# Changes\n", "docs/tax.md": "Tax\n"})
    told = {
        "tests/test_tax.py": old_tests + "def test_TELLTALE(): ...\n",
        "tests/data/TELLTALE.json": "{}",
        "cart.test.js": "TELLTALE\n",
        "CHANGELOG.md": "# Changes\nTELLTALE\n",
        "docs/tax.md": "Tax\nTELLTALE\n",
    }
    fix = shop.commit("Fix TELLTALE", {"tax.py": numbered(30, l20="right"), **told})
    shop.git("mv", "tests/test_tax.py", "tests/test_taxes.py")
    shop.commit("Move on", {"tax.py": "new\n" + numbered(30, l20="right")})
    case = shop.case(f"{{id: a, revert: {fix}{base}}}")
    assert case.change.changed_lines == {"tax.py": {21 if base else 20}}
    with fresh_copy(case) as copy:
        everything = git(copy, "cat-file", "--batch-all-objects", "--batch")
    assert "TELLTALE" not in everything
    assert "test_old" in everything


def test_a_fix_is_undone_on_a_later_base_through_a_rename_unless_it_conflicts(shop):
    fix = shop.commit("Fix", {"tax.py": numbered(30, l20="right")})
    shop.commit("Rename", {"tax.py": None, "vat.py": numbered(30, l20="right")})
    assert shop.case(f"{{id: a, revert: {fix}, base: main}}").defects[0].places == (Place("vat.py", ((20, 20),)),)
    shop.commit("Rewrite", {"vat.py": numbered(30, l20="other")})
    assert "later commits conflict with it in vat.py" in refusal(shop, f"{{id: a, revert: {fix}, base: main}}")


@pytest.mark.parametrize("base", ["", ", base: main"])
@pytest.mark.parametrize("old_tests", ["", "\n#[cfg(test)]\nmod tests {\n    fn old() {\n    }\n}\n"])
def test_the_tests_that_a_fix_added_to_a_rust_file_are_left_out(shop, old_tests, base):
    new_tests = "\n#[cfg(test)]\nmod tests {\n    fn old() {\n    }\n    fn telltale() {}\n}\n"
    shop.commit("Port", {"tax.rs": numbered(30) + old_tests})
    fix = shop.commit("Fix", {"tax.rs": numbered(30, l20="right") + new_tests})
    shop.commit("Move on", {"tax.rs": numbered(30, l2="later", l20="right") + new_tests})
    case = shop.case(f"{{id: a, revert: {fix}{base}}}")
    assert case.change.changed_lines == {"tax.rs": {20}}
    for branch in ("base", "change"):
        assert files_of(case, branch)["tax.rs"].endswith(f"line 30\n{old_tests}".strip())


def test_a_fix_to_tests_alone_needs_its_path(shop):
    fix = shop.commit("Fix a test", {"tests/test_tax.py": "assert True\n"})
    assert "changes only tests" in refusal(shop, f"{{id: a, revert: {fix}}}")
    case = shop.case(f"{{id: a, revert: {fix}, defects: [{{id: d, path: tests/test_tax.py}}]}}")
    assert case.defects[0].places == (Place("tests/test_tax.py"),)


def test_a_fix_with_no_code_is_in_its_prose(shop):
    shop.commit("Prompt", {"prompt.md": "Be rude\n", "NEWS": ""})
    fix = shop.commit("Fix the prompt", {"prompt.md": "Be kind\n", "NEWS": "Kind\n"})
    assert shop.case(f"{{id: a, revert: {fix}}}").change.changed_lines == {"prompt.md": {1}}


def test_a_merge_stands_for_all_that_it_brought_in(shop):
    shop.git("switch", "-qc", "fix")
    shop.commit("One", {"tax.py": numbered(30, l5="a")})
    shop.commit("Two", {"tax.py": numbered(30, l5="a", l20="b")})
    shop.git("switch", "-q", "main")
    shop.commit("Elsewhere", {"cart.py": "other\n"})
    shop.git("merge", "-q", "--no-ff", "-m", "Merge the fix", "fix")
    for kind in ("revert", "commit"):
        assert shop.case(f"{{id: a, {kind}: main}}").change.changed_lines == {"tax.py": {5, 20}}


def test_the_first_commit_is_compared_with_nothing(shop):
    control = shop.case("{id: a, commit: main}")
    assert (files_of(control, "base"), control.defects) == ({}, ())
    assert control.change.changed_lines["cart.py"] == set(range(1, 11))
    assert files_of(shop.case("{id: a, revert: main}"), "change") == {}


def test_a_commit_with_a_base_is_the_whole_range_and_a_moved_file_counts_only_its_edits(shop):
    shop.git("tag", "-a", "-m", "First", "v1")
    shop.commit("One", {"tax.py": None, "vat.py": numbered(30)})
    shop.commit("Two", {"vat.py": numbered(30, l7="++ b/cart.py\ndiff --git a b")})
    assert shop.case("{id: a, base: v1, commit: main}").change.changed_lines == {"vat.py": {7, 8}}


def test_a_change_of_nothing_is_refused(shop):
    shop.commit("Nothing", {})
    assert "it changes nothing" in refusal(shop, "{id: a, commit: main}")


def test_the_edge_of_a_shallow_clone_is_not_taken_for_the_first_commit(shop):
    shop.commit("One", {"tax.py": numbered(30, l5="a")})
    shop.commit("Two", {"tax.py": numbered(30, l5="a", l20="b")})
    git(shop.parent, "clone", "-q", "--depth=2", shop.folder.as_uri(), "shallow")
    assert shop.case("{id: a, revert: HEAD}", repo="../shallow").change.changed_lines == {"tax.py": {20}}
    assert "git fetch --unshallow" in refusal(shop, "{id: a, commit: HEAD~}", repo="../shallow")


@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        (FileKind.TEST, "test_a.py a/tests.py a_test.go a.spec.ts spec/a.rb src/TaxTest.java A.Tests/b.cs tests/a.md"),
        (FileKind.CHANGELOG, "CHANGELOG.md CHANGES docs/history.rst changelog.d/12.bugfix .changeset/a.md"),
        (FileKind.DOCUMENTATION, "README README.md docs/a.txt a/b.rst"),
        (FileKind.CODE, "history.py latest.py contest/a.py requirements.txt docs/conf.py changelog/views.py spec.py"),
    ],
)
def test_files_are_known_by_their_paths(kind, paths):
    assert [path for path in paths.split() if kind_of(path) is not kind] == []
