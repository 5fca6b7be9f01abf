import json

import pytest

from postmortems.parsing import UnreadableError

from .documents import SAMPLES, run_of

DOCUMENTS = sorted(path for path in SAMPLES.glob("[0-9]*") if not path.name.endswith(".expected.json"))


def assert_holds(actual, expected, path="run"):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(actual[key], value, f"{path}.{key}")
    elif isinstance(expected, list):
        for index, (one, other) in enumerate(zip(actual, expected, strict=True)):
            assert_holds(one, other, f"{path}[{index}]")
    elif isinstance(expected, str) and expected.startswith("~"):
        assert actual, path
        assert expected[1:] in str(actual), path
    else:
        assert (type(actual), actual) == (type(expected), expected), path


def test_the_samples_are_found():
    assert len(DOCUMENTS) >= 12


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.stem)
def test_a_sample_gives_its_expected_run(path):
    expected = json.loads(path.with_suffix(".expected.json").read_bytes())
    if "error" in expected:
        with pytest.raises(UnreadableError) as refusal:
            run_of(path.read_bytes())
        assert expected["error"] in str(refusal.value)
    else:
        assert_holds(run_of(path.read_bytes()).model_dump(mode="json"), expected)
