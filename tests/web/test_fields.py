import pytest

from dialboard.web.fields import PairsField, ReasonField


@pytest.mark.parametrize(
    ("typed", "pairs"),
    [
        ("type: bug = fix\ntype: docs -> docs", {"type: bug": "fix", "type: docs": "docs"}),
        ("bug: fix\ndocs\tdocs", {"bug": "fix", "docs": "docs"}),
    ],
)
def test_a_colon_separates_only_where_nothing_else_does(typed, pairs):
    assert PairsField(str, str).clean(typed) == pairs


def test_a_reason_is_one_line_with_no_control_characters():
    assert ReasonField().clean(" two\r\nlines\x07 ") == "two lines\ufffd"
