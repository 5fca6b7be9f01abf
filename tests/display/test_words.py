import pytest

from dialboard.display import words


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (843, "843"),
        (999.6, "1k"),
        (4349, "4.3k"),
        (9960, "10k"),
        (43_460, "43k"),
        (999_499, "999k"),
        (999_500, "1M"),
        (1_254_000, "1.25M"),
        (2e12, "2,000B"),
    ],
)
def test_tokens(number, text):
    assert words.tokens(number) == text


@pytest.mark.parametrize(
    ("seconds", "text"), [(45, "45 s"), (59.6, "1 min"), (3590, "1 h 0 min"), (7980, "2 h 13 min")]
)
def test_durations(seconds, text):
    assert words.duration(seconds) == text


def test_something_is_never_rounded_to_nothing_or_everything():
    assert [words.percent(share) for share in (0, 0.004, 0.005, 0.5, 0.996, 1)] == [
        *("0%", "<1%", "<1%", "50%", ">99%", "100%")
    ]
    assert [words.decimal(number) for number in (0, 0.004, 0.005)] == ["0.00", "<0.01", "0.01"]
    assert [words.money(0.004, "$"), words.money(1234.5, "CHF")] == ["under $0.01", "CHF 1,234.50"]
    assert words.duration(0.4) == "under 1 s"


def test_a_loop_or_verifier_of_any_name_has_words():
    assert [words.loop(name) for name in ("post_pr", "security", "api_contract", "design_review")] == [
        "Post-PR review",
        "Security review",
        "API contract review",
        "Design review",
    ]
    assert [words.verifier("qa_pass"), words.verifier("a11y")] == ["QA pass", "A11y verifier"]
    assert [words.in_loop("a11y"), words.in_verifier("a11y")] == ["in a11y review", "in the a11y check"]
    assert words.review("security", "later", "codex") == "Security review, Codex, later passes"
