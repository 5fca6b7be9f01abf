import csv
import io

import pytest
from markdown_it import MarkdownIt

from dialboard.preferences.stored import change_settings
from dialboard.reports.contents import as_text
from tests.reports.weeks import found, spent
from tests.support import block, post, text_of

MARKUP = '</script><img src=x onerror="go()">'


def test_markup_stays_text_on_every_page(lead):
    text = block(
        item=MARKUP,
        deviations=MARKUP,
        fallback_cause=MARKUP,
        wall_clock=MARKUP,
        change_type=MARKUP,
        lanes=["codex", MARKUP],
        judgment={"verdict": "overdone", "text": MARKUP},
        agents=[{"role": "plan-reviewer", "model": MARKUP, "lane": "codex"}],
        reviews=[{"loop": "plan", "pass": 1, "lane": MARKUP, "found": [MARKUP]}],
        **{MARKUP: MARKUP},
    )
    good, bad = post(text, block(2) + "<img src=x>: 1\n" * 2)
    run = good.run.get_absolute_url()
    lead.post(f"{run}correct/", {"path": "zone", "value": "1", "reason": MARKUP})
    urls = [run, "/runs/", "/runs/corrections/", "/inbox/", good.document.get_absolute_url()]
    pages = [lead.get(url) for url in [*urls, f"{bad.document.get_absolute_url()}fix/"]]
    pages += [lead.get("/", {"zone": MARKUP}), lead.get("/runs/", {"zone": MARKUP})]
    pages += [lead.post("/paste/", {"text": text}), lead.post("/team/tokens/", {"name": MARKUP, "scopes": "read"})]
    for page in pages:
        assert "<img src=x" in text_of(page), page.request["PATH_INFO"]
    for page in [*pages, lead.get("/"), lead.get("/reports/details/")]:
        assert "<img src=x" not in page.text


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@A1", "\t=A1"])
def test_no_csv_cell_is_a_formula(viewer, text):
    change_settings(currency=text.strip())
    post(block(lanes=["codex", text], agents=[{"role": "plan-reviewer", "model": text, "lane": "codex"}]))
    for query in ({}, {"change_type": text}):
        export = viewer.get("/reports/2026-W30.csv", query).content.decode("utf-8-sig")
        cells = [cell for row in csv.reader(io.StringIO(export)) for cell in row]
        assert "'" + text.strip() in cells
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))]


def test_the_csv_has_a_figure_a_row_and_leaves_the_unknown_empty(viewer):
    post(block(findings=found(2, "failed")))
    table = csv.DictReader(io.StringIO(viewer.get("/reports/2026-W30.csv").content.decode("utf-8-sig")))
    per_pass = {(r["week"], r["review"]): r["value"] for r in table if r["figure"] == "findings_per_pass"}
    assert per_pass == {("2026-W30", "plan"): "2.0", ("2026-W30", "post_pr"): ""}


def test_a_filter_stays_text_in_markdown(viewer):
    html = MarkdownIt().render(viewer.get("/reports/2026-W30.md", {"change_type": "_a_ <b>*c*"}).text)
    assert "change type a-b-c." in html


def test_terminal_text_has_no_escape_codes(viewer):
    change_settings(currency="\x1b[2J", prices={"codex": 4})
    post(block(findings=found(1), tokens=spent(plan_reviewer=1_000_000)))
    assert "\ufffd[2J4.00" in as_text(viewer.get("/").context["report"], 120)
