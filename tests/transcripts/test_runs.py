import subprocess
from datetime import date

import pytest

from postmortems.transcripts.options import ReadingOptions
from postmortems.transcripts.remotes import repository_of
from tests.transcripts.writers import ClaudeFile, CodexFile, built_in_review, collected, runs_in


def reviewed(**place):
    return ClaudeFile(**place).prompt().dispatch("reviewer", "Must Fix: 0")


def addresses(collection):
    return [(run["repo"], run.get("branch"), run.get("pr"), len(run["reviews"])) for run in runs_in(collection)]


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "no-config"))
    folder = tmp_path / "checkout"
    folder.mkdir()
    git(folder, "init", "--initial-branch=main")
    git(folder, "remote", "add", "origin", "https://user:token@github.com/acme/remote.git")
    git(folder, "commit", "--allow-empty", "--message=Start")
    return folder


@pytest.mark.parametrize(
    ("url", "repo"),
    [
        ("git@github.com:Acme/Shop.git", "acme/shop"),
        ("https://x-access-token:secret@github.com/acme/shop", "acme/shop"),
        ("ssh://git@git.example.com:2222/group/acme/shop.git/", "acme/shop"),
        ("https://dev.azure.com/org/acme/_git/shop", "acme/shop"),
        ("/home/someone/shop", ""),
        ("file:///home/someone/shop", ""),
        ("C:/code/shop", ""),
        ("https://example.com/acme/shop.git?token=a/b/c", "acme/shop"),
    ],
)
def test_remotes(url, repo):
    assert repository_of(url) == repo


def test_the_repository_comes_from_the_transcript_then_git_then_another_session_then_the_user(tmp_path, checkout):
    reviewed(branch="a", folder=str(checkout)).link(7, "acme/linked").save(tmp_path)
    reviewed(branch="b", folder=str(checkout)).save(tmp_path)
    CodexFile(remote="git@github.com:acme/neighbour.git", folder="/nowhere/c").turn().save(tmp_path)
    reviewed(branch="c", folder="/nowhere/c").save(tmp_path)
    reviewed(branch="d", folder="/nowhere/d").save(tmp_path)
    repos = [run["repo"] for run in runs_in(collected(tmp_path, repo="acme/given"))]
    assert repos == ["acme/linked", "acme/remote", "acme/neighbour", "acme/given"]


def test_a_review_with_no_repository_is_still_spending_until_it_gets_a_run(tmp_path):
    reviewed().save(tmp_path)
    without = collected(tmp_path, repo="")
    _, before = without.sums
    _, after = collected(tmp_path).sums
    assert (without.unplaced, runs_in(without), before["review"]["tokens"]["output"]) == (1, [], 20)
    assert (after["id"], after["requests"], "review" in after) == (before["id"], before["requests"], False)


def test_a_link_gives_its_branchs_reviews_of_any_lane_their_pull_request(tmp_path):
    built_in_review().save(tmp_path)
    session = reviewed().link(7)
    session.branch = "lock"
    session.prompt().dispatch("reviewer", "Must Fix: 0").save(tmp_path)
    assert addresses(collected(tmp_path)) == [("acme/shop", "tax", 7, 2), ("acme/shop", "lock", None, 1)]


def test_a_branch_that_is_used_again_goes_to_each_sessions_own_pull_request(tmp_path):
    reviewed().link(7).save(tmp_path)
    reviewed().link(9).save(tmp_path)
    assert [run["pr"] for run in runs_in(collected(tmp_path))] == [7, 9]


@pytest.mark.parametrize("branch", ["main", "master", "develop", "HEAD", "", "no branch: at all"])
def test_work_on_the_default_branch_or_on_none_is_a_run_for_each_session(tmp_path, branch):
    reviewed(branch=branch).dispatch("reviewer", "Must Fix: 0").link(7).save(tmp_path)
    reviewed(branch=branch).save(tmp_path)
    first, second = runs_in(collected(tmp_path))
    assert (len(first["reviews"]), "pr" in first, first["run"] != second["run"]) == (2, False, True)


def test_git_knows_a_default_branch_of_another_name(tmp_path, checkout):
    git(checkout, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
    reviewed(branch="stable", folder=str(checkout)).save(tmp_path)
    assert "run" in runs_in(collected(tmp_path))[0]


def test_git_gives_the_paths_that_a_branch_changes(tmp_path, checkout):
    git(checkout, "switch", "--create", "tax")
    (checkout / "naïve.py").write_text("")
    git(checkout, "add", ".")
    git(checkout, "commit", "--message=Change")
    reviewed(folder=str(checkout)).save(tmp_path)
    assert runs_in(collected(tmp_path, ReadingOptions(surfaces_of=list)))[0]["surfaces"] == ["naïve.py"]
    assert runs_in(collected(tmp_path))[0]["surfaces"] == []


def test_since_and_zone(tmp_path):
    reviewed().save(tmp_path)
    assert runs_in(collected(tmp_path, since=date(2026, 7, 21), zone=0))[0]["zone"] == 0
    assert collected(tmp_path, since=date(2026, 8, 21)).documents == []


def test_a_link_that_is_repeated_on_the_next_branch_is_not_that_branchs(tmp_path):
    session = reviewed().link(7)
    session.branch = "lock"
    session.prompt().dispatch("reviewer", "Must Fix: 0").link(7).save(tmp_path)
    assert addresses(collected(tmp_path)) == [("acme/shop", "tax", 7, 1), ("acme/shop", "lock", None, 1)]


def test_work_in_a_subfolder_is_in_the_same_checkout(tmp_path):
    session = ClaudeFile().prompt().link(7)
    session.folder += "/auth"
    session.call("Edit", file_path=f"{session.folder}/keys.py")
    session.dispatch("reviewer", "Must Fix: 0").save(tmp_path)
    (run,) = runs_in(collected(tmp_path, ReadingOptions(surfaces_of=list), repo=""))
    assert (run["pr"], run["surfaces"]) == (7, ["auth/keys.py"])
