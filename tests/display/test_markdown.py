from html import unescape

import pytest
from markdown_it import MarkdownIt

from dialboard.display import markdown
from dialboard.display.blocks import TextTable, cell


@pytest.mark.parametrize(
    "text", ["a | b", "a \\| b", "![x](y)", "<b>x</b>", "`x` *y* _z_ ~~w~~", "&amp;", "plan_reviewer", "x\\"]
)
def test_a_cell_renders_as_its_own_text(text):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(markdown.table(TextTable(["A"], [[cell(text)]])))
    inside = html.partition("<td>")[2].partition("</td>")[0]
    assert "<" not in inside
    assert unescape(inside) == text


def test_nothing_mentions_links_or_breaks_a_line():
    escaped = markdown.escape("@ada\nhttps://x.example www.x.example \x1b")
    assert escaped == "@\u200bada https:\u200b//x.example www\u200b.x.example \ufffd"
