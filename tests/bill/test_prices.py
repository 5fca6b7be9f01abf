"""Money is the first that is known of a flat price, the stated cost, the lead's price and the list price."""

import subprocess
import sys
from datetime import UTC, date, datetime

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers

from dialboard.preferences.stored import change_settings
from dialboard.rules.list_prices import list_price
from tests.bill.acts import bill, items, report, review, run
from tests.support import ROOT, post

CLASSES = {"input": 1_000_000, "output": 100_000, "cache_read": 4_000_000, "cache_write": 200_000}
OPUS = review(lane="claude", model="claude-opus-4-5", tokens=CLASSES, found=["A", "B"])
AT_LIST = 5 + 2.5 + 2 + 1.25
BY_CLASS = {"input": 1, "output": 10, "cache_read": 0.25, "cache_write": 5}
FLAT = [{"loop": "post_pr", "lane": "claude", "monthly": 310}]


@pytest.mark.parametrize(
    ("stated", "settings", "money", "source"),
    [
        ({"cost_usd": 7}, {"prices": {"claude": BY_CLASS}, "flat_prices": FLAT}, 70, "flat"),
        ({"cost_usd": 7}, {"prices": {"claude": BY_CLASS}}, 7, "stated"),
        ({}, {"prices": {"*opus*": BY_CLASS, "claude": 99}}, 4, "own"),
        ({}, {"prices": {"codex": 99}}, AT_LIST, "list"),
    ],
)
def test_the_first_known_price_counts_and_a_finding_costs_the_same(viewer, stated, settings, money, source):
    post(run(1, OPUS | stated))
    change_settings(**settings)
    figures = report(viewer)
    its_bill = figures["bill"]
    assert (its_bill["tokens"], its_bill["money_lower_bound"]) == (1_300_000, False)
    assert its_bill["sources"] == {source: pytest.approx(money)}
    assert (its_bill["list_prices"] is not None) == (source == "list")
    [cost] = [cost for cost in figures["costs"] if not cost["stage"]]
    assert cost["money_per_finding"] == pytest.approx(money / 2)


def test_each_review_takes_its_own_kind_of_price(viewer):
    post(run(1, review(1, cost_usd=2, tokens=1_000_000, found=["A"]), review(2, tokens=1_000_000)))
    assert (bill(viewer)["money"], bill(viewer)["money_lower_bound"]) == (2, True)
    change_settings(prices={"codex": 3})
    assert (bill(viewer)["sources"], bill(viewer)["money_lower_bound"]) == ({"stated": 2, "own": 3}, False)


def test_a_stated_cost_needs_no_tokens(viewer):
    post(run(1, review(cost_usd=3, found=["A", "B"])))
    figures = report(viewer)
    assert items(figures["bill"]) == {("post_pr", "codex"): (None, 3)}
    assert not figures["bill"]["money_lower_bound"]
    assert figures["costs"][0]["money_per_finding"] == 1.5


def test_an_agents_money_counts_once_beside_the_passes_tokens(viewer):
    agent = {"role": "code-reviewer", "tokens": 90_000, "cost_usd": 4}
    post(run(1, review(1, tokens=60_000, found=["A"]), review(2, tokens=40_000), agents=[agent]))
    assert items(bill(viewer)) == {("post_pr", "codex"): (100_000, 4)}


def test_a_single_price_says_that_it_leaves_out_cache_reads(viewer):
    post(run(1, OPUS))
    change_settings(prices={"claude": 10})
    assert (bill(viewer)["money"], bill(viewer)["money_lower_bound"]) == (13, True)
    change_settings(prices={"claude": 10, "*opus*": {"input": 1, "output": 10, "cache_read": 0.25}})
    assert (bill(viewer)["money"], bill(viewer)["money_lower_bound"]) == (1 + 1 + 1 + 2, False)


@pytest.mark.parametrize("keys", [{"tokens": 1_000_000}, {"model": "homegrown-2"}, {"model": None}])
def test_a_total_or_an_unknown_model_has_no_list_price(viewer, keys):
    post(run(1, OPUS | keys))
    assert (bill(viewer)["money"], bill(viewer)["money_lower_bound"]) == (None, False)


def test_a_sum_never_pays_the_long_context_rate(viewer):
    post(run(1, review(model="gpt-5.5", tokens={"input": 2_000_000, "output": 100_000})))
    assert bill(viewer)["money"] == 2 * 5 + 3
    assert bill(viewer)["list_prices"]["date"] == "2026-07-23"


def test_a_measured_review_brings_its_own_list_price(viewer):
    post(
        run(1, review(model="gpt-5.5", tokens={"input": 2_000_000, "output": 100_000}, list_usd=24), type="measurement")
    )
    assert bill(viewer)["sources"] == {"list": 24}
    change_settings(prices={"codex": 1})
    assert bill(viewer)["sources"] == {"own": 2.1}


def test_each_week_has_the_list_price_of_its_time(viewer):
    luna = review(model="gpt-5.6-luna", tokens={"input": 1_000_000, "output": 0})
    post(run(1, luna, week=30), run(2, luna, week=32))
    assert bill(viewer, "from=2026-W30", week=32)["money"] == 1 + 0.2


def test_dollars_are_never_added_to_another_currency(viewer):
    post(run(1, review(cost_usd=2, tokens=1_000_000), OPUS), run(2, review(lane="gemini", cost_usd=5)))
    change_settings(currency="€", prices={"codex": 3})
    its_bill = bill(viewer)
    assert (its_bill["money"], its_bill["money_lower_bound"], its_bill["usd_left_out"]) == (3, True, 5)
    change_settings(usd_rate=0.5)
    assert (bill(viewer)["money"], bill(viewer)["money_lower_bound"]) == ((2 + AT_LIST + 5) / 2, False)


def test_base_rates_agree_with_the_library_on_a_short_request():
    usage = Usage(input_tokens=700, cache_read_tokens=200, cache_write_tokens=400, output_tokens=30)
    noon = datetime(2026, 7, 23, 12, tzinfo=UTC)
    makers = [provider for provider in providers if provider.id in ("anthropic", "openai", "google")]
    prices = {model.id: list_price(model.id, noon.date()) for maker in makers for model in maker.models}
    priced = {name: price for name, price in prices.items() if price and price.output is not None}
    assert len(priced) > 100
    for name, price in priced.items():
        ours = 100 * price.input + 200 * price.cache_read + 400 * price.cache_write + 30 * price.output
        assert ours / 1e6 == pytest.approx(float(calc_price(usage, name, genai_request_timestamp=noon).total_price))


def test_a_claude_model_is_found_without_its_makers_word():
    assert list_price("opus-4.5", date(2026, 7, 23)).output == 25
    assert list_price("opus", date(2026, 7, 23)) is None


def test_counting_a_run_loads_no_list_prices():
    script = (
        "import sys\n"
        "from dialboard.figures import count_run\n"
        "from dialboard.rules.attribution import Attribution\n"
        "from postmortems.parsing import merge, read_document\n"
        "record = read_document(sys.stdin.buffer.read(), 'acme/shop')\n"
        "assert count_run(merge(record.address, [record], 'codex').run, Attribution())\n"
        "print('genai_prices' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=run(1, OPUS), cwd=ROOT, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False\n", "")
