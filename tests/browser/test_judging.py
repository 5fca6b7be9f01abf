from contextlib import closing

from playwright.sync_api import expect

from tests.processes import dialboard, serving
from tests.studies.runner.shop import Shop, at, finds


def test_the_lead_judges_a_run_with_the_keyboard_and_the_scores_follow(page, tmp_path):
    trial = Shop(tmp_path)
    trial.write_spec("judge: lead")
    trial.script(heron={"rounding": finds(at(10, "<b>Long</b> line"), at(11, "Unused name"))})
    home = tmp_path / "home"
    done = dialboard(home, "study", "run", trial.spec, "--out", trial.out)
    assert done.returncode == 0, done.stderr
    with serving(home) as server, closing(page):
        page.goto(server.link)
        page.get_by_label("Username").fill("lead")
        page.get_by_label("Password", exact=True).fill("a long password")
        page.get_by_label("Password confirmation").fill("a long password")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Studies", exact=True).click()
        page.get_by_role("link", name="secret-study").click()
        page.get_by_role("link", name="Judge them").click()
        progress = page.get_by_label("Progress")
        expect(progress).to_contain_text("5 of 5 left")
        expect(page.get_by_role("group", name="<b>Long</b> line")).to_be_visible()

        for title in page.locator("#findings legend").all_inner_texts():
            page.keyboard.press("1" if title == "Rounds twice here" else "0")
        expect(progress).to_contain_text("2 of 5 left")
        for left in (3, 2, 3, 2):
            page.get_by_role("group", name="Unused name").get_by_label("None").click()
            expect(progress).to_contain_text(f"{left} of 5 left")

        page.keyboard.press("n")
        expect(page.get_by_role("group", name="No lock here")).to_be_focused()
        page.keyboard.type("01n")
        expect(page.get_by_role("heading", name="clean")).to_be_visible()
        page.wait_for_load_state()
        page.get_by_role("button", name="The rest match none").click()
        expect(progress).to_contain_text("Every finding is judged.")
        page.get_by_role("link", name="Scores").click()
        expect(page.get_by_label("Conclusion")).to_contain_text("wren caught the most: 2 of 2 defects")
