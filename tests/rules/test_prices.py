import pytest

from dialboard.rules.prices import PriceBook, TokenPrice, unmatched

PRICES = {"gpt*": 10, "gpt-5-mini*": 2, "gpt-5-mini-high": 3, "codex": 1, "claude*": 7, "local": 0}


def price_of(prices, model, lane):
    book = PriceBook(tuple((name, TokenPrice(price)) for name, price in prices.items()))
    entries = book.entries_for(model, lane)
    return entries[0][1].total if entries else None


@pytest.mark.parametrize("prices", [PRICES, dict(reversed(PRICES.items()))])
@pytest.mark.parametrize(
    ("model", "lane", "price"),
    [
        ("gpt-5-mini-high", "codex", 3),
        ("gpt-5-mini", "codex", 2),
        ("gpt-6", "codex", 10),
        ("o3", "codex", 1),
        ("", "codex", 1),
        ("opus", "claude", 7),
        ("local", "codex", 0),
        ("gemini-3", "gemini", None),
    ],
)
def test_the_exact_name_comes_first_then_the_closest_pattern_then_the_lane(prices, model, lane, price):
    assert price_of(prices, model, lane) == price


def test_no_pattern_prices_what_has_no_name():
    assert price_of({"*": 5}, "", "") is None


def test_a_price_that_fits_nothing_is_named():
    assert unmatched(PRICES, ["gpt-5-mini", "codex", ""]) == ["gpt-5-mini-high", "claude*", "local"]
