import re

import pytest

from tests.support import ROOT, run_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_template_block_reads_with_no_warning_and_leaves_nothing_unknown():
    template = re.search(r"(?s)````markdown\n(.*?)````", (ROOT / "docs/posting.md").read_text())[1]
    run = run_of(template)
    assert run.warnings == []
    assert run.findings["post_pr"] == {"pass1": {"claude": 1, "codex": 2}, "later": {"claude": 0, "codex": 0}}
    assert (run.qa_findings, run.frontend_findings, run.surfaces) == (1, 0, ["api"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text())
    broken = [anchor for file, anchor in links if anchor not in anchors_of(page.parent / (file or page.name))]
    assert broken == []
