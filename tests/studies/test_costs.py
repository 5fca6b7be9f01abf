from tests.studies.files import WHOLE, case, file, review


def test_money_is_shown_by_lane_and_by_catch_and_unknown_is_not_zero(study):
    body = file(
        case("c", "g1", "g2"),
        review("c", "listed", "g1", "g2", cost_usd=0.5, tokens=4000, list_price_date="2026-07-01"),
        review("c", "retried", status="failed"),
        review("c", "retried", "g1", attempt=2, cost_usd=2),
        review("c", "idle", cost_usd=0),
        review("c", "linter", "g1", seconds=3),
    )
    printed = study("score", body, "--format", "markdown").replace("\\", "")
    assert "| listed | $0.50 (list price) | $0.25 | 4k tokens | unknown |" in printed
    assert "| retried | at least $2.00 | at least $2.00 | unknown | unknown |" in printed
    assert "| idle | $0.00 | no catch | unknown | unknown |" in printed
    assert "| linter | unknown | unknown | unknown | 3 s |" in printed
    assert "List prices are as of 1 July 2026." in printed


def test_a_study_that_states_no_cost_has_no_table_of_it(study):
    assert "Money" not in study("score", WHOLE)
