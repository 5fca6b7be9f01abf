import json

import pytest

from dialboard.studies.runner.answers import Finding, RawAnswer
from dialboard.studies.runner.lanes import read_answer
from dialboard.studies.runner.plan import Change, Lane, OutputFormat


def read(printed, exit_code=0):
    raw = RawAnswer(stdout=json.dumps(printed), exit_code=exit_code, seconds=2, folders=("/tmp/copy",))
    return read_answer(Lane("mine", ("review",), OutputFormat.JSON), raw, Change())


def test_findings_and_costs_are_read_wherever_the_findings_are():
    stated = {"path": "/tmp/copy/shop/tax.py", "line": 40, "title": "Rounds\ntwice", "severity": "High"}

    answer = read({"findings": [stated], "tokens": 1200, "cost_usd": 0.03})

    assert answer.findings == (Finding("Rounds twice", "shop/tax.py", 40, severity="high"),)
    assert (answer.tokens, answer.cost_usd, answer.seconds, answer.failure) == (1200, 0.03, 2, None)


def test_a_cost_that_is_not_given_is_unknown():
    answer = read({"findings": []})

    assert (answer.failure, answer.tokens, answer.cost_usd) == (None, None, None)


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({"path": "./a.py", "line": "40-42", "title": "x"}, Finding("x", "a.py", 40)),
        ({"path": "a.py", "line": 0, "title": "x", "severity": "odd"}, Finding("x", "a.py")),
        ({"title": "[P1] x"}, Finding("x", severity="high")),
        ({"title": "x", "severity": "nit", "gating": False}, Finding("x", severity="low", gating=False)),
    ],
)
def test_a_finding_is_read_as_people_write_it(stated, expected):
    assert read({"findings": [stated]}).findings == (expected,)


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ({}, "findings: Field required"),
        ({"findings": None}, "findings"),
        ({"findings": [{}]}, "neither a path nor a title"),
        ({"findings": [{"path": "a.py", "line": "top"}]}, "findings.0.line"),
        ({"findings": [], "error": "rate limited"}, "rate limited"),
        ({"findings": [], "cost_usd": -1}, "cost_usd"),
    ],
)
def test_unreadable_output_is_a_failure_that_names_its_cause(printed, cause):
    assert cause in read(printed).failure


@pytest.mark.parametrize(("findings", "exit_code"), [(None, 0), ([{"title": "x"}], 3)])
def test_a_failed_review_was_still_paid_for(findings, exit_code):
    answer = read({"findings": findings, "tokens": 900, "cost_usd": 0.5}, exit_code)

    assert answer.failure
    assert (answer.findings, answer.tokens, answer.cost_usd) == ((), 900, 0.5)
