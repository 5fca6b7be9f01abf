"""The matcher's rules, on synthetic findings."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from postmortems.bots.matching import Decision, match_findings
from postmortems.parsing.bot_reviews import BotFinding
from postmortems.parsing.vocabulary import Match

ROUNDING = "The invoice total is rounded twice, so cents are lost on large orders"
ROUNDING_AGAIN = "Rounding the invoice totals twice loses cents"
ROUNDING_LOOSELY = "Customers pay a wrong amount, since cents vanish when the invoice gets rounded early"
LOCK = "The lock is never released when the upload raises an exception"


def finding(finding_id, text, line=None, path=None, **fields):
    if line and not path:
        path = "shop/tax.py"
    return BotFinding(
        id=finding_id, url="https://example.com/", title="", text=text, path=path, last_line=line, **fields
    )


def match(*findings, decisions=()):
    """The groups of findings whose lane is the first letter of their id."""
    by_lane = {}
    for each in findings:
        by_lane.setdefault(each.id[0], []).append(each)
    return match_findings(by_lane, decisions)


def matched(*findings, decisions=()):
    return [" ".join(group.ids) for group in match(*findings, decisions=decisions) if group.match]


def test_alike_words_are_proposed_whatever_their_severity():
    groups = match(finding("a", ROUNDING), finding("b", ROUNDING_AGAIN, must_fix=False), finding("c", LOCK))
    assert [(group.ids, group.match) for group in groups] == [(("a", "b"), Match.PROPOSED), (("c",), None)]


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ({"line": 50}, ["a b"]),
        ({"line": 51}, []),
        ({"line": 90, "first_line": 45}, ["a b"]),
        ({"line": 40, "path": "shop/cart.py"}, []),
        ({"line": 400, "commit": "later"}, ["a b"]),
        ({"line": 40, "path": "shop/cart.py", "commit": "later"}, []),
        ({"path": "shop/tax.py"}, ["a b"]),
        ({}, ["a b"]),
    ],
)
def test_the_same_words_are_one_defect_unless_their_places_differ(place, expected):
    assert matched(finding("a", ROUNDING, 40), finding("b", ROUNDING, **place)) == expected


def test_less_alike_words_need_near_lines_of_one_commit():
    assert matched(finding("a", ROUNDING, 40), finding("b", ROUNDING_LOOSELY, 42)) == ["a b"]
    assert matched(finding("a", ROUNDING, 40), finding("b", ROUNDING_LOOSELY, 42, commit="later")) == []
    assert matched(finding("a", ROUNDING), finding("b", ROUNDING_LOOSELY)) == []


def test_a_place_that_every_finding_has_says_nothing():
    assert matched(finding("a", ROUNDING, 1), finding("b", ROUNDING_LOOSELY, 1)) == []
    assert matched(finding("a", ROUNDING, 1), finding("b", ROUNDING_AGAIN, 1)) == ["a b"]


def test_different_defects_on_one_line_stay_apart_though_they_quote_the_same_code():
    code = "\n```suggestion\nwith ledger.session(account, currency) as entry:\n    entry.post(amount, tax_rate)\n```"
    code += " https://example.com/shop/blob/main/shop/ledger/session/entry.py"
    assert matched(finding("a", ROUNDING + code, 40), finding("b", LOCK + code, 41)) == []


def test_long_advice_does_not_drown_the_defect():
    advice = " ".join(str(number) for number in range(900))
    assert matched(finding("a", ROUNDING), finding("b", f"{ROUNDING}. {ROUNDING_AGAIN}. {advice}")) == ["a b"]


def test_names_are_read_word_by_word_in_any_script():
    assert matched(finding("a", "`maxUploadSize` is ignored"), finding("b", "Ignores MAX_UPLOAD_SIZE")) == ["a b"]
    assert matched(finding("a", "Сумма округляется дважды"), finding("b", "Дважды округляется итог")) == ["a b"]


def test_findings_without_words_match_nothing():
    assert matched(finding("a", "", 40), finding("b", "", 41), finding("c", "It is ... !", 40)) == []


def test_a_comment_on_two_defects_does_not_chain_them():
    both = finding("b", f"{ROUNDING}. {LOCK}.")
    assert matched(finding("a", ROUNDING), both) == ["a b"]
    assert matched(both, finding("c", LOCK)) == ["b c"]
    assert matched(finding("a", ROUNDING), both, finding("c", LOCK)) in (["a b"], ["b c"])


def test_a_bot_has_one_finding_in_a_group_and_the_nearest_wins_a_tie():
    findings = [finding("a1", ROUNDING, 40), finding("a2", ROUNDING, 48)]
    findings += [finding("b1", ROUNDING, 48), finding("b2", ROUNDING, 40)]
    assert matched(*findings) == ["a1 b2", "a2 b1"]


def test_a_group_is_confirmed_once_every_pair_is():
    findings = [finding(name, ROUNDING) for name in "abc"]
    [group] = match(*findings, decisions=[Decision("b", "a", same=True)])
    assert group.match is Match.PROPOSED
    assert (group.match_of("b", "a"), group.match_of("a", "c")) == (Match.CONFIRMED, Match.PROPOSED)
    [group] = match(*findings, decisions=[Decision(*pair, same=True) for pair in combinations("abc", 2)])
    assert group.match is Match.CONFIRMED


def test_the_lead_may_join_any_findings_and_a_proposal_must_then_match_them_all():
    findings = [finding("a1", ROUNDING, 40), finding("a2", LOCK, 400), finding("b", ROUNDING, 40)]
    assert matched(*findings, decisions=[Decision("a1", "a2", same=True)]) == ["a1 a2"]


def test_a_split_pair_does_not_meet_again_through_a_third_finding():
    findings = [finding(name, ROUNDING) for name in "abc"]
    split = Decision("c", "a", same=False)
    assert matched(*findings, decisions=[split]) == ["a b"]
    joins = [Decision("a", "b", same=True), Decision("b", "c", same=True)]
    assert matched(*findings, decisions=[*joins, split]) == ["a b"]


def test_a_decision_on_a_deleted_comment_is_ignored():
    assert matched(finding("a", ROUNDING), decisions=[Decision("a", "gone", same=True)]) == []


IDS = ["a1", "a2", "b1", "b2", "c1", "c2", "d1"]
TEXTS = st.sampled_from([ROUNDING, ROUNDING_AGAIN, ROUNDING_LOOSELY, LOCK, f"{ROUNDING} {LOCK}"])
FINDINGS = st.tuples(*[st.builds(finding, st.just(each), TEXTS, st.sampled_from([None, 1, 9, 17])) for each in IDS])
DECISIONS = st.dictionaries(st.sampled_from(list(combinations(IDS, 2))), st.booleans(), max_size=5)


@given(FINDINGS, DECISIONS, st.randoms())
def test_any_order_gives_the_same_groups_and_no_split_pair(findings, decided, random):
    decisions = [Decision(*pair, same) for pair, same in decided.items()]
    groups = match(*findings, decisions=decisions)
    assert match(*random.sample(findings, len(findings)), decisions=decisions[::-1]) == groups
    assert sorted(each for group in groups for each in group.ids) == IDS
    for group in groups:
        assert all(decided.get(pair, True) for pair in combinations(group.ids, 2))
