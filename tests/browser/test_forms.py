"""What page.js does for every form."""

import pytest
from playwright.sync_api import expect

from dialboard.studies.scoring.reading import MAX_BYTES

PHONE = {"width": 390, "height": 700}
RECORD_PRESSES = """buttons => {
    document.querySelector("main").innerHTML = `<form method="post"><input aria-label="Reason">${buttons}</form>`;
    window.pressed = [];
    document.addEventListener("submit", (event) => {
        event.preventDefault();
        pressed.push(event.submitter.textContent);
    });
}"""


@pytest.mark.parametrize(
    ("buttons", "pressed"),
    [
        ("<button>Undo</button>", ["Undo"]),
        ("<button>Preview</button><button class='primary'>Store</button>", ["Store"]),
        ("<button class='primary'>Save</button><button class='primary'>Save</button>", ["Save"]),
        ("<button>Exclude</button><button>Withdraw</button><button class='danger'>Delete</button>", []),
        ("<button class='danger'>Delete</button>", []),
    ],
)
def test_enter_presses_only_a_button_that_is_clearly_meant(page, demo, buttons, pressed):
    page.goto(f"{demo.url}/sign-in/")
    page.evaluate(RECORD_PRESSES, buttons)
    page.get_by_label("Reason").press("Enter")
    assert page.evaluate("pressed") == pressed


def test_a_refusal_far_down_a_page_is_in_view_with_its_field(page, demo):
    page.set_viewport_size(PHONE)
    page.goto(demo.link)
    page.goto(f"{demo.url}/settings/")
    page.get_by_label("Single prices").fill("codex = cheap")
    page.get_by_role("button", name="Save").first.click()
    expect(page.locator(".messages")).to_contain_text("See “Single prices”.")
    expect(page.locator(".messages")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Single prices")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Single prices")).to_be_focused()
    expect(page.get_by_label("Single prices")).to_have_value("codex = cheap")
    page.get_by_role("button", name="Close this message").click()
    expect(page.locator(".messages .notice")).to_have_count(0)


def test_a_file_over_the_limit_is_refused_before_it_is_sent(page, demo, tmp_path):
    large = tmp_path / "study.jsonl"
    large.write_bytes(b" " * (MAX_BYTES + 1))
    page.goto(demo.link)
    page.goto(f"{demo.url}/studies/")
    page.get_by_text("Add a study").click()
    box = page.locator("#add_file")
    box.set_input_files(large)
    expect(box).to_have_js_property("validationMessage", "This file is over the limit of 64 MB.")
    box.set_input_files({"name": "small.jsonl", "mimeType": "text/plain", "buffer": b"{}"})
    expect(box).to_have_js_property("validationMessage", "")


def test_a_refusal_of_a_field_of_many_boxes_is_in_view(page, demo):
    page.set_viewport_size(PHONE)
    page.goto(demo.link)
    page.goto(f"{demo.url}/settings/")
    page.locator("[name=class_prices-0-input]").fill("cheap")
    page.get_by_role("button", name="Save").first.click()
    expect(page.locator(".errorlist")).to_be_in_viewport(ratio=1)
