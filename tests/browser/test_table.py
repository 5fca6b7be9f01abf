import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("width", [1280, 390])
def test_the_demo_has_a_short_table_whose_cells_lead_to_their_evidence(page, demo, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.request.get(demo.link, max_redirects=0)
    page.goto(f"{demo.url}/profiles/")
    page.locator("#table summary").click()
    assert len(page.inner_text("body").split()) <= 400

    signs = page.locator("#table td .sign").evaluate_all("all => all.map(one => one.dataset.sign)")
    explained = page.locator(".legend .sign").evaluate_all("all => all.map(one => one.dataset.sign)")
    assert len(signs) == page.locator("#table tbody td").count()
    assert sorted(set(signs)) == sorted(explained)

    page.get_by_role("link", name="Post-PR lane gemini in zone-1").click()
    expect(page.locator("#evidence")).to_contain_text("no lane which stays on")
