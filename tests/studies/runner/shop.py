"""A synthetic study to run: a repository with two injected defects and a control, and lanes that follow a script."""

import json
import sys

from tests.studies.runner.histories import History, numbered

# A lane notes each call, and does what the script says for the case, which it knows by its changed line.
LANE = """
import json, os, pathlib, sys, time
folder, lane = pathlib.Path(sys.argv[0]).parent, sys.argv[1]
case = next(word for word in ("rounding", "race", "clean") if word in open("shop.py").read())
with open(folder / "calls", "a") as calls:
    print(json.dumps({"lane": lane, "case": case, "pid": os.getpid(), "cwd": os.getcwd()}), file=calls)
script = json.loads((folder / "script.json").read_text())[lane]
step = script.get("always", {}) | script.get(case, {})
while step.get("hang") or len((folder / "calls").read_text().splitlines()) < step.get("wait_for_calls", 0):
    time.sleep(0.02)
print(json.dumps({"findings": []} | step))
sys.exit(step.get("exit", 0))
"""
# It matches a finding that has a defect's title in its own, and fails while a file says so.
JUDGE = """
import json, pathlib, sys
folder = pathlib.Path(sys.argv[0]).parent
question = json.load(sys.stdin)
with open(folder / "questions", "a") as questions:
    print(json.dumps(question), file=questions)
if (folder / "judge-is-down").exists():
    sys.exit("no credit")
def matches(finding):
    return [defect["id"] for defect in question["defects"] if defect["title"] in finding["title"]]
print(json.dumps({"matches": {finding["id"]: matches(finding) for finding in question["findings"]}}))
"""
PYTHON = json.dumps(sys.executable)
BY_COMMAND = f"judge: {{command: [{PYTHON}, -S, ./judge.py], name: judge/v1}}"


def at(line, title="Something", **keys):
    return {"path": "shop.py", "line": line, "title": title} | keys


def finds(*findings):
    return {"findings": list(findings)}


# Wren finds both defects, and heron only reports a line of the control.
SCRIPT = {
    "heron": {"clean": finds(at(30, "Odd name", severity="low"))},
    "wren": {
        "rounding": finds(at(10, "Rounds twice here", severity="critical")) | {"verdict": "block"},
        "race": finds(at(21, "No lock here")),
    },
}


class Shop:
    def __init__(self, parent):
        self.history = History(parent)
        self.history.commit("Start", {"shop.py": numbered(40)})
        for name, line in (("rounding", "l10"), ("race", "l20"), ("clean", "l30")):
            self.history.patch(f"{name}.diff", {"shop.py": numbered(40, **{line: name})})
        self.folder = self.history.study
        self.out = self.folder / "study.jsonl"
        self.journal = self.folder / "study.jsonl.journal"
        (self.folder / "lane.py").write_text(LANE)
        (self.folder / "judge.py").write_text(JUDGE)
        self.script()
        self.write_spec()

    def write_spec(self, more=""):
        self.spec = self.history.spec(
            "{id: rounding, base: main, patch: rounding.diff,"
            " defects: [{id: d1, path: shop.py, lines: 10, severity: high, title: Rounds twice}]}",
            "{id: race, base: main, patch: race.diff, defects: [{id: d1, path: shop.py, lines: 20, title: No lock}]}",
            "{id: clean, base: main, patch: clean.diff, defects: []}",
            lanes=[f"{lane}: {{command: [{PYTHON}, -S, ./lane.py, {lane}], format: json}}" for lane in SCRIPT],
            more=more,
        )

    def edit_spec(self, old, new):
        assert old in self.spec.read_text()
        self.spec.write_text(self.spec.read_text().replace(old, new))

    def script(self, **steps):
        script = {lane: SCRIPT[lane] | steps.get(lane, {}) for lane in SCRIPT}
        (self.folder / "script.json").write_text(json.dumps(script))

    def lines_of(self, name):
        path = self.folder / name
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    @property
    def calls(self):
        return [(call["case"], call["lane"]) for call in self.lines_of("calls")]

    @property
    def reviews(self):
        return [line for line in self.lines_of("study.jsonl") if line["type"] == "review"]
