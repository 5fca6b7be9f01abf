from tests.processes import dialboard, eventually, serving, sql
from tests.sweeps.acts import postmortem
from tests.sweeps.github import TOKEN, refusal, secondary_limit
from tests.sweeps.linear import KEY, error
from tests.sweeps.standin import HANG, Answer


def files_with_a_credential(home):
    files = [path for path in home.rglob("*") if path.is_file()]
    return [path.name for path in files if any(each.encode() in path.read_bytes() for each in (TOKEN, KEY))]


def test_the_command_waits_out_a_limit_and_keeps_its_credentials_to_itself(github, linear, tmp_path):
    github.page_size = 3
    for pr in range(1, 6):
        github.pull(pr)
        github.comment(postmortem(pr))
    github.stranger(postmortem(5, zone=3))
    github.mishaps.extend([None, secondary_limit(2), Answer(status=502)])
    done = dialboard(tmp_path, "sweep", "github", "acme/shop")
    assert done.returncode == 0, done.stderr
    assert "GitHub's rate limit was reached. Waiting " in done.stderr
    assert "GitHub failed with HTTP 502. Trying again." in done.stderr
    assert done.stdout.startswith("GitHub acme/shop: 6 comments read: 5 new, 1 held for the lead.\n")

    linear.mishaps.append(error("AUTHENTICATION_ERROR", f"{KEY} is revoked"))
    refused = dialboard(tmp_path, "sweep", "linear", "eng")
    assert (refused.returncode, "“[hidden] is revoked”. Set LINEAR_API_KEY" in refused.stderr) == (1, True)
    github.mishaps.append(refusal(401, f"{TOKEN} is revoked"))
    refused = dialboard(tmp_path, "sweep", "github", "acme/shop", "--trust", "@Mallory")
    assert (refused.stdout, "“[hidden] is revoked”" in refused.stderr) == ("Accepted 1 held document.\n", True)
    assert files_with_a_credential(tmp_path) == []


def test_a_hanging_source_holds_up_neither_snapshots_nor_pages_nor_ctrl_c(github, tmp_path):
    github.comment(postmortem(finished_at="2024-03-05"))
    assert dialboard(tmp_path, "sweep", "github", "acme/shop").returncode == 0
    sql(tmp_path, "UPDATE intake_feed SET due_at = swept_at")
    github.mishaps.extend([HANG] * 9)
    with serving(tmp_path, DIALBOARD_PUBLIC_READ="1") as server:
        eventually(lambda: len(github.mishaps) < 9)
        eventually(lambda: sql(tmp_path, "SELECT id FROM reports_snapshot"))
        pages = [server.request(path) for path in ("/", "/sources/", "/inbox/")]
        assert [(status, TOKEN in text) for status, text in pages] == [(200, False)] * 3
        assert sql(tmp_path, "SELECT problem FROM intake_feed") == [("",)], "the request is no longer hanging"
        assert server.stop() == 0
    assert "Traceback" not in server.output
    assert files_with_a_credential(tmp_path) == []
