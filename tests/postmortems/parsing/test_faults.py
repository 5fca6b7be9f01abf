"""The documents that the first release misread."""

import json

from postmortems.parsing import UnreadableError
from tests.support import SHARED, needs_shared

from .documents import run_of

FOLDERS = [SHARED / "faults" / "records", SHARED / "records"]
EXPECTED = [path for folder in FOLDERS for path in sorted(folder.glob("*.expected.json"))]


def holds(actual, expected):
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(key in actual and holds(actual[key], expected[key]) for key in expected)
    if isinstance(expected, list) and expected and isinstance(expected[0], dict):
        return all(any(holds(row, wanted) for row in actual) for wanted in expected)
    if isinstance(expected, str) and expected.startswith("~"):
        return bool(actual) and expected[1:] in json.dumps(actual, ensure_ascii=False)
    return (type(actual), actual) == (type(expected), expected)


@needs_shared
def test_every_shared_document_gives_its_expected_run():
    wrong = {}
    for path in EXPECTED:
        expected = json.loads(path.read_bytes())
        name = path.name.removesuffix(".expected.json")
        [document] = set(path.parent.glob(f"{name}.*")) - {path}
        try:
            actual = run_of(document.read_bytes()).model_dump(mode="json")
        except UnreadableError as refusal:
            actual = {"error": str(refusal)}
        if "error" in expected:
            expected = {"error": f"~{expected['error']}"}
        if not holds(actual, expected):
            wrong[name] = {key: actual.get(key) for key in [*expected, "error", "warnings"]}
    assert len(EXPECTED) >= 35 + 12
    assert wrong == {}
