from playwright.sync_api import expect

from tests.processes import serving
from tests.support import block


def test_from_the_first_link_to_a_corrected_report(page, tmp_path):
    with serving(tmp_path) as server:
        page.goto(server.link)
        page.get_by_label("Username").fill("lead")
        page.get_by_label("Password", exact=True).fill("a long password")
        page.get_by_label("Password confirmation").fill("a long password")
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("curl --data-binary")

        page.get_by_role("link", name="Team", exact=True).click()
        page.get_by_label("Name", exact=True).fill("postmortem-job")
        page.get_by_role("button", name="Make the token").click()
        token = page.locator("#secret").inner_text()
        doubled = block(qa_findings=2) + "qa_findings: 2\n"
        assert server.request("/api/v1/postmortems/", doubled.encode(), token)[0] == 422

        page.get_by_role("link", name="Inbox").click()
        page.get_by_role("link", name="Fix").click()
        expect(page.get_by_label("Document")).to_be_focused()
        page.keyboard.press("Delete")
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#preview")).to_contain_text("acme/shop#1")
        page.get_by_role("button", name="Store").click()

        correction = page.locator("#correct")
        correction.get_by_label("Field").select_option("qa_findings")
        correction.get_by_label("Value").fill("5")
        correction.get_by_label("Reason").fill("QA's own log says five")
        correction.get_by_role("button").click()
        expect(page.locator("#history")).to_contain_text("QA's own log says five")

        page.get_by_role("link", name="Report", exact=True).click()
        expect(page.locator(".results .value").first).to_have_text("5")
        page.wait_for_load_state()
        page.close()
        assert server.stop() == 0
    assert "ERROR" not in server.output
