import json
import sys
import threading

import pytest

from dialboard.studies.runner.answers import Finding
from dialboard.studies.runner.judges import JudgeError, judge_by_command, judge_by_location
from dialboard.studies.runner.plan import Judge, JudgeKind, KnownDefect, Place

ROUNDING = KnownDefect("d1", (Place("tax.py", ((40, 42),)),), severity="critical", title="Rounds twice")
BY_TITLE = """
import json, sys
question = sys.stdin.read()
open(sys.argv[1], "w").write(question)
answers = {"right": ["d1"], "wrong": []}
findings = json.loads(question)["findings"]
print(json.dumps({"matches": {one["id"]: answers[one["title"]] for one in findings if one["title"] in answers}}))
"""


def ask(code, findings, *arguments, defects=(ROUNDING,)):
    judge = Judge(JudgeKind.COMMAND, "judge/v1", (sys.executable, "-c", code, *map(str, arguments)))
    return judge_by_command(judge, defects, findings, threading.Event())


@pytest.mark.parametrize(
    ("path", "line", "end_line", "matches"),
    [
        ("tax.py", 36, None, ()),
        ("tax.py", 37, None, ("d1",)),
        ("tax.py", 45, None, ("d1",)),
        ("tax.py", 46, None, ()),
        ("tax.py", 33, 38, ("d1",)),
        ("tax.py", 1, 500, ()),
        ("cart.py", 41, None, ()),
        ("cart.py", None, None, ()),
        ("tax.py", None, None, None),
        (None, None, None, None),
    ],
)
def test_a_finding_within_three_lines_matches_and_one_with_no_place_is_not_judged(path, line, end_line, matches):
    assert judge_by_location([ROUNDING], [Finding("x", path, line, end_line)]) == [matches]


def test_a_defect_with_no_lines_is_its_whole_file_and_one_with_no_file_leaves_doubt():
    defects = [KnownDefect("file", (Place("rates.py", ((1, 1),)), Place("tax.py"))), KnownDefect("nowhere")]

    assert judge_by_location(defects, [Finding("x", "tax.py", 9), Finding("x", "cart.py", 9)]) == [("file",), None]


def test_on_a_control_every_finding_is_false_and_no_judge_is_paid():
    assert judge_by_location([], [Finding("x")]) == [()]
    assert ask("raise SystemExit(1)", [Finding("x")], defects=()) == [()]


def test_a_commands_answers_return_to_their_findings_and_silence_is_not_false(tmp_path):
    findings = [Finding("wrong"), Finding("right"), Finding("skipped"), Finding("right", severity="low")]

    assert ask(BY_TITLE, findings, tmp_path / "seen") == [(), ("d1",), None, ("d1",)]
    assert len(json.loads((tmp_path / "seen").read_text())["findings"]) == 3


def test_a_command_sees_shuffled_findings_with_no_sign_of_lane_or_severity(tmp_path):
    findings = [Finding("x", "tax.py", line, rule="B602", severity="high", gating=False) for line in range(1, 31)]

    ask(BY_TITLE, findings, tmp_path / "seen")

    seen = json.loads((tmp_path / "seen").read_text())
    assert seen["defects"] == [
        {"id": "d1", "title": "Rounds twice", "places": [{"path": "tax.py", "lines": [[40, 42]]}]}
    ]
    assert set(seen["findings"][0]) == {"id", "path", "line", "title", "text"}
    lines = [finding["line"] for finding in seen["findings"]]
    assert lines != sorted(lines) == list(range(1, 31))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise SystemExit('no key')", "exited with 1: no key"),
        ("print('yes')", "not JSON"),
        ("""print('{"matches": {"f9": []}}')""", "finding 'f9'"),
        ("""print('{"matches": {"f1": ["d9"]}}')""", "defect 'd9'"),
    ],
)
def test_a_judge_that_gives_no_usable_answer_says_why(code, cause):
    with pytest.raises(JudgeError, match=cause):
        ask(code, [Finding("x")])
