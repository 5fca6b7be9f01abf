from contextlib import closing

from playwright.sync_api import expect

from tests.processes import serving
from tests.studies.files import CASES, WHOLE, file


def test_the_lead_uploads_a_study_drills_down_to_a_case_and_rates_a_shadows_finding(page, tmp_path):
    with serving(tmp_path, "--demo") as server, closing(page):
        page.goto(server.link)
        page.get_by_role("link", name="Studies", exact=True).click()
        page.get_by_text("Add a study").click()
        body = WHOLE.replace(b"scout", b"<b>new</b>")
        page.locator("#add_file").set_input_files({"name": "trial.jsonl", "mimeType": "text/plain", "buffer": body})
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_label("Conclusion")).to_contain_text("<b>new</b> caught the most: 2 of 4 defects")
        expect(page.locator(".plot .plot-container")).to_have_count(5)
        expect(page.locator("#catches .annotation-text").first).to_have_text("<b>new</b>")

        page.locator("#catches").get_by_role("link", name="1 of 4").click()
        expect(page.get_by_role("row").filter(has_text="c1")).to_contain_text("g2, g3")
        page.get_by_role("link", name="c1").click()
        expect(page.locator("#defects").get_by_role("row").filter(has_text="g2")).to_contain_text("<b>new</b>")

        page.get_by_role("link", name="Studies", exact=True).click()
        page.get_by_role("link", name="scout as a shadow").click()
        before = page.get_by_label("Standing").inner_text()
        finding = page.get_by_role("radiogroup").first.get_attribute("aria-label")
        page.get_by_role("radiogroup").first.get_by_text("Wrong").click()
        page.get_by_role("button", name="Save the ratings").click()
        expect(page.get_by_role("status")).to_contain_text("Saved 1 rating.")
        assert page.get_by_label("Standing").inner_text() != before
        page.get_by_role("link", name="Rated").click()
        expect(page.get_by_role("radiogroup", name=finding).get_by_label("Wrong").first).to_be_checked()


def choose_file(page, field, body):
    page.locator(field).set_input_files({"name": "trial.jsonl", "mimeType": "text/plain", "buffer": body})


def register(page, server, cases):
    page.goto(f"{server.url}/studies/")
    page.get_by_text("Register a qualification").click()
    choose_file(page, "#register_file", file(*cases))
    page.get_by_label("Baseline").fill("codex")
    page.get_by_label("Candidate").fill("scout")
    page.get_by_role("button", name="Register and freeze").click()
    expect(page.get_by_label("Verdict")).to_contain_text("Frozen")


def test_the_lead_withdraws_a_registration_tries_again_and_is_asked_before_it_is_settled(page, tmp_path):
    with serving(tmp_path, "--demo") as server, closing(page):
        page.goto(server.link)
        register(page, server, CASES[:2])
        page.get_by_role("button", name="Withdraw").click()
        expect(page.get_by_role("status")).to_contain_text("The registration is withdrawn.")
        register(page, server, CASES)

        page.get_by_role("link", name="Studies", exact=True).click()
        page.get_by_text("Add a study").click()
        choose_file(page, "#add_file", WHOLE)
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_role("alert")).to_contain_text("would settle “scout against codex”")

        choose_file(page, "#add_file", WHOLE)
        page.get_by_label("Settle the registrations that it fits").check()
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_label("Conclusion")).to_contain_text("Attempt 3: this candidate was registered before")

        page.get_by_role("link", name="1 of the 4 got past every lane").click()
        expect(page.get_by_role("heading", name="1 case")).to_be_visible()
        expect(page.get_by_label("Every lane missed a defect")).to_be_checked()
