import json
from contextlib import closing

from playwright.sync_api import expect

from tests.processes import serving


def test_one_dial_down_is_refused_another_is_applied_and_the_next_plan_follows(page, tmp_path):
    with serving(tmp_path, "--demo") as server, closing(page):
        page.goto(server.link)
        page.get_by_role("link", name="Profiles").click()
        page.locator("#zone-0").get_by_role("link", name="Post-PR lanes").click()
        page.get_by_label("Setting").select_option("single")
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#preview")).to_contain_text("can't go down to single in zone-0: it caught something in")
        expect(page.get_by_role("button", name="Apply")).to_have_count(0)

        page.get_by_role("link", name="Report", exact=True).click()
        page.locator(".supported").get_by_role("link", name="Stop post-PR review after 1 pass in zone-1").click()
        expect(page.locator("#preview")).to_contain_text("would have saved")
        page.locator("#set-form").get_by_label("Reason").fill("Later passes find nothing here")
        page.get_by_role("button", name="Apply").click()
        expect(page.get_by_role("status")).to_contain_text("Saved as version")
        page.get_by_role("link", name="History").click()
        expect(page.locator(".versions li").first).to_contain_text("zone-1, post-PR passes: 3 → 1")

        page.get_by_role("link", name="Team", exact=True).click()
        page.get_by_label("Name", exact=True).fill("orchestrator")
        page.locator("input[value=plan]").check()
        page.get_by_role("button", name="Make the token").click()
        body = json.dumps({"repo": "demo/shop", "item": "next", "zone": 1, "surfaces": []}).encode()
        plan = json.loads(server.request("/api/v1/plans/", body, page.locator("#secret").inner_text())[1])
        assert (plan["dials"]["post_pr_passes"], plan["audited"]) == (
            (3, {"post_pr_passes": 1}) if plan["audit"] else (1, {})
        )
        assert plan["dials"]["plan_passes"] == 3
