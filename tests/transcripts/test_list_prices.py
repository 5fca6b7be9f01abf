from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from hypothesis import given
from hypothesis import strategies as st

from postmortems.transcripts.list_prices import ListCost, list_cost
from postmortems.transcripts.sessions import Lane, Request

PROVIDERS = {Lane.CLAUDE: "anthropic", Lane.CODEX: "openai"}
MODELS = [(Lane.CLAUDE, "claude-opus-4-6"), (Lane.CLAUDE, "claude-sonnet-4-5"), (Lane.CODEX, "gpt-5.5")]
COUNTS = st.sampled_from([0, 1, 900, 199_999, 200_000, 200_001, 272_000, 272_001])
JULY = datetime(2026, 7, 21, tzinfo=UTC)


@given(st.sampled_from(MODELS), st.sampled_from([datetime(2026, 2, 9, tzinfo=UTC), JULY]), st.tuples(*[COUNTS] * 5))
def test_a_request_costs_what_the_library_says(lane_and_model, at, counts):
    lane, model = lane_and_model
    fresh, output, read, briefly, for_an_hour = counts
    request = Request("", at, model, "", fresh, output, read, briefly + for_an_hour, for_an_hour)
    usage = Usage(
        input_tokens=request.sent,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=request.cache_write,
        cache_write_1h_tokens=for_an_hour,
    )
    expected = calc_price(usage, model, provider_id=PROVIDERS[lane], genai_request_timestamp=at).total_price
    assert list_cost(lane, [request]).usd == pytest.approx(float(expected))


def test_long_context_rates_apply_to_one_request_and_never_to_a_sum():
    short = Request("", JULY, "gpt-5.5", "", 200_000, 0, 0, 0)
    long = Request("", JULY, "gpt-5.5", "", 400_000, 0, 0, 0)
    assert list_cost(Lane.CODEX, [long]).usd == pytest.approx(2 * list_cost(Lane.CODEX, [short, short]).usd)


def test_an_unknown_model_has_no_price_and_leaves_a_lower_bound():
    known = Request("", JULY, "gpt-5.5", "", 1000, 0, 0, 0)
    for model in "codex-auto-review", "":
        unknown = Request("", JULY, model, "", 1000, 0, 0, 0)
        assert list_cost(Lane.CODEX, [unknown]) == ListCost(None, complete=False)
        assert list_cost(Lane.CODEX, [known, unknown]) == ListCost(pytest.approx(0.005), complete=False)
