"""A team with 300 pull requests and four bots, swept by the real command."""

import re
from html import unescape

from tests.processes import dialboard, eventually, running, serving, sql
from tests.sweeps.bot_acts import routes_asked
from tests.sweeps.bot_team import add_team
from tests.sweeps.github import PREFIX, primary_limit, secondary_limit
from tests.sweeps.standin import HANG

SWEEP = ("sweep", "github", "acme/shop", "--bots")


def swept(home):
    return {pr for (pr,) in sql(home, "SELECT pr FROM postmortems_storedrun")}


def test_it_is_swept_through_limits_and_a_kill_and_the_page_names_the_bot_to_cancel(github, tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    truth = add_team(github)
    github.mishaps.extend([*[None] * 60, primary_limit(1), *[None] * 60, secondary_limit(1)])
    github.broken[f"{PREFIX}/repos/acme/shop/pulls/101/comments"] = HANG
    with running(tmp_path, *SWEEP, log=tmp_path / "sweep.log") as killed:
        eventually(lambda: github.asked and github.asked[-1].path.endswith("/101/comments"), seconds=400)
    assert killed.output.count("rate limit was reached") == 2
    assert swept(tmp_path) == {number for number in truth.reviewed if number > 101}

    github.broken.clear()
    routes_asked(github)
    resumed = dialboard(tmp_path, *SWEEP)
    assert resumed.returncode == 0, resumed.stderr
    assert "300 pull requests read: 288 with a bot's review." in resumed.stdout
    # A sweep with no restart makes 905. The second start looks at two lists again.
    assert "made 907 requests, and read 300 pull requests. A pull request costs 3.0 requests." in resumed.stdout
    assert "pulls/101/reviews" not in routes_asked(github)
    assert swept(tmp_path) == truth.reviewed
    assert sql(tmp_path, "SELECT state, COUNT(*) FROM postmortems_document GROUP BY state") == [("read", 288)]

    assert "made 7 requests" in dialboard(tmp_path, *SWEEP).stdout
    assert len(routes_asked(github)) == 7 + 2

    with serving(tmp_path, DIALBOARD_PUBLIC_READ="1") as server:
        _, page = server.request("/reviewers/")
    text = " ".join(unescape(re.sub(r"<[^>]*>", " ", page)).split())
    assert re.findall(r"Cancelling (\w+)", text)[0] == "Copilot"
    for lane, grave in truth.grave.items():
        assert f"in 288 pull requests {truth.refusals[lane]} {grave} " in text, lane
        assert f" {truth.alone[lane]} to {grave} " in text, lane
