import json

import pytest

from dialboard.studies.runner.answers import RawAnswer
from dialboard.studies.runner.lanes import read_answer
from dialboard.studies.runner.plan import Change, Lane, OutputFormat

LANE = Lane("lint", ("lint",), OutputFormat.SARIF, ok_exit_codes=(0, 1))
CHANGE = Change({"shop/tax rates.py": frozenset({10, 11})})
RULES = {"driver": {"rules": [{"id": "A"}, {"id": "B", "defaultConfiguration": {"level": "note"}}]}}


def result(uri="shop/tax%20rates.py", base=None, start=10, end=None, **more):
    place = {"artifactLocation": {"uri": uri, "uriBaseId": base}, "region": {"startLine": start, "endLine": end}}
    return {"message": {"text": "Rounds twice"}, "locations": [{"physicalLocation": place}], **more}


def answer_to(output, exit_code=0, folder="/tmp/copy"):
    return read_answer(LANE, RawAnswer(stdout=output, exit_code=exit_code, folders=(folder,)), CHANGE)


def read(*results, folder="/tmp/copy", **run):
    answer = answer_to(json.dumps({"version": "2.1.0", "runs": [{"results": results, **run}]}), folder=folder)
    assert answer.failure is None
    return answer.findings


@pytest.mark.parametrize(
    ("uri", "base", "folder"),
    [
        ("shop/tax%20rates.py", None, "/tmp/copy"),
        ("./shop/tax rates.py", "%SRCROOT%", "/tmp/copy"),
        ("shop\\tax rates.py", None, "/tmp/copy"),
        ("/tmp/copy/shop/tax rates.py", None, "/tmp/copy"),
        ("file:///tmp/copy/shop/tax%20rates.py", None, "/tmp/copy"),
        ("file:/tmp/copy/shop/tax%20rates.py", "SHOP", "/tmp/copy"),
        ("file://localhost/tmp/copy/shop/tax%20rates.py", None, "/tmp/copy"),
        ("file:///C:/Temp/copy/shop/tax%20rates.py", None, "C:\\Temp\\copy"),
        ("tax%20rates.py", "SHOP", "/tmp/copy"),
        ("shop/tax%20rates.py", "LOOP", "/tmp/copy"),
    ],
)
def test_every_spelling_of_a_place_is_the_repositorys_path(uri, base, folder):
    bases = {
        "SHOP": {"uri": "shop/", "uriBaseId": "ROOT"},
        "ROOT": {"uri": "file:///tmp/copy/"},
        "LOOP": {"uriBaseId": "LOOP"},
    }

    [finding] = read(result(uri, base), folder=folder, originalUriBaseIds=bases)

    assert finding.place == "shop/tax rates.py:10"


def test_a_file_may_be_named_by_its_index():
    indexed = result()
    indexed["locations"][0]["physicalLocation"]["artifactLocation"] = {"index": 0}

    assert len(read(indexed, artifacts=[{"location": {"uri": "shop/tax%20rates.py"}}])) == 1


def test_only_results_on_changed_lines_count():
    elsewhere = [result(start=9), result(start=12), result(start=None), result("other.py"), result(locations=[])]
    outside = result("file:///tmp/copy2/shop/tax%20rates.py")

    assert [finding.line for finding in read(*elsewhere, outside, result(start=11), result(start=8, end=10))] == [11, 8]


@pytest.mark.parametrize(
    ("more", "counts"),
    [
        ({"suppressions": [{"kind": "inSource"}]}, False),
        ({"suppressions": [{"kind": "external", "status": "accepted"}]}, False),
        ({"suppressions": [{"kind": "external", "status": "rejected"}]}, True),
        ({"suppressions": [{"kind": "external", "status": "underReview"}]}, True),
        ({"suppressions": []}, True),
        ({"baselineState": "absent"}, False),
        ({"kind": "pass"}, False),
        ({"kind": "notApplicable"}, False),
        ({"kind": "review"}, True),
    ],
)
def test_a_result_that_is_no_live_complaint_is_left_out(more, counts):
    assert bool(read(result(**more))) is counts


@pytest.mark.parametrize(
    ("more", "severity", "gating"),
    [
        ({}, "medium", True),
        ({"ruleId": "A"}, "medium", True),
        ({"ruleId": "B"}, "low", False),
        ({"ruleId": "B/part"}, "low", False),
        ({"ruleIndex": 1}, "low", False),
        ({"ruleId": "B", "level": "error"}, "high", True),
        ({"kind": "review"}, "low", False),
    ],
)
def test_the_level_has_the_standards_defaults(more, severity, gating):
    [finding] = read(result(**more), tool=RULES)

    assert (finding.severity, finding.gating) == (severity, gating)


def test_a_level_comes_from_an_override_or_from_an_extensions_rule():
    override = {"descriptor": {"index": 1}, "configuration": {"level": "error"}}
    invocation = {"executionSuccessful": True, "ruleConfigurationOverrides": [override]}
    of_extension = result(rule={"index": 1, "toolComponent": {"index": 0}})

    overridden = read(result(ruleId="A"), result(ruleId="B"), tool=RULES, invocations=[invocation])
    [extended] = read(of_extension, tool={"driver": {}, "extensions": [RULES["driver"]]})

    assert [finding.severity for finding in overridden] == ["medium", "high"]
    assert (extended.rule, extended.severity) == ("B", "low")


def test_a_message_may_be_its_rules_with_arguments():
    tool = {"driver": {"rules": [{"id": "A", "messageStrings": {"default": {"text": "{0} is {{unused}}"}}}]}}

    [finding] = read(result(ruleId="A", message={"id": "default", "arguments": ["tax"]}), tool=tool)

    assert finding.title == "tax is {unused}"


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("", "printed nothing"),
        ("All checks passed!", "not JSON: All checks passed!"),
        ("[]", "its output"),
        ('{"version": "1.0.0", "runs": [{"results": []}]}', "version"),
        ('{"version": "2.1.0", "runs": []}', "runs"),
        ('{"version": "2.1.0", "runs": null}', "runs"),
        ('{"version": "2.1.0", "runs": [{}]}', "no list of results"),
        (
            '{"version": "2.1.0", "runs": [{"results": [], "invocations": [{"executionSuccessful": false}]}]}',
            "did not run successfully",
        ),
    ],
)
def test_a_log_that_shows_no_scan_is_a_failure_and_never_clean(output, cause):
    assert cause in answer_to(output).failure


def test_an_exit_code_that_is_not_listed_fails_a_readable_log():
    log = json.dumps({"version": "2.1.0", "runs": [{"results": [result()]}]})

    assert len(answer_to(log, exit_code=1).findings) == 1
    assert (answer_to(log, exit_code=2).failure, answer_to(log, exit_code=2).findings) == ("exited with 2", ())


def test_more_findings_than_a_study_holds_make_a_partial_review():
    answer = answer_to(json.dumps({"version": "2.1.0", "runs": [{"results": [result()] * 501}]}))

    assert (len(answer.findings), answer.partial) == (500, True)
