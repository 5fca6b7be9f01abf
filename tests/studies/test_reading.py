import json

import pytest

from dialboard.studies.scoring import reading
from dialboard.studies.scoring.reading import read_study
from dialboard.studies.scoring.writing import as_file
from postmortems.parsing import UnreadableError
from tests.studies.files import WHOLE, case, file, finding, heading, review


def refusal(data):
    with pytest.raises(UnreadableError) as caught:
        read_study(data)
    return str(caught.value).encode().decode()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"type": "review",', "it is not JSON"),
        ("{“type”: “case”}", "quotation marks are curly"),
        ("[]", "one JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"id": 1%s}' % ("0" * 5000), "too long a number"),
        ('{"type": "case", "id": "d", "ID": "e"}', "“id” is given twice"),
        ({"type": "note"}, "type is “note”. It must be study, case or review"),
        ({"type": "case", "id": "d"}, "defects is missing"),
        (case("d", "g", "g"), "the same id"),
        (case("d", {"id": "g", "severity": "grave"}), "defects[0].severity is “grave”"),
        (case("d", "g", neutral=True), "belongs in each of the case's defects"),
        (case("c", "h"), "differs from line 2"),
        (case("\ud800"), "id is"),
        (heading(name="another"), "differs from line 1"),
        (review("d", "b"), "there is no case “d”"),
        (review("c", "b", "h"), "has no defect “h”"),
        (review("c", "A"), "differs from line 3"),
        (review("c", " "), "lane is"),
        (review("c", "b", finding("g", gateing=False)), "Is it “gating”?"),
        (review("c", "b", repeats=2), "Is it “repeat”?"),
        (review("c", "b", matches=["g"]), "belongs in each of the review's findings"),
        (review("c", "b", findings=["g"]), "Expected an object"),
        (review("c", "b", {"matches": "g"}), "findings[0].matches is “g”"),
        (review("c", "b", repeat=0), "repeat is “0”"),
        (review("c", "b", repeat=101), "repeat is “101”"),
        (review("c", "b", status="timeout"), "status is “timeout”"),
        (review("c", "b", tokens=-1), "tokens is “-1”"),
        (review("c", "b", tokens=True), "Expected a number"),
        (review("c", "b", seconds=float("nan")), "seconds is “nan”. Input should be a finite number"),
        (review("c", "b", *[""] * 501), "at most 500"),
        (review("c", "b", note="x" * 2**20), "a line is at most 1 MB"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_line_is_named_with_its_cause(line, cause):
    text = line if isinstance(line, str) else json.dumps(line)
    said = refusal(file(case("c", "g"), review("c", "a", "g")) + b"\r\n" + text.encode())
    assert said.startswith("line 5: ")
    assert cause in said


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it has no line such as"),
        (file(), "it has no cases"),
        (file(case("c")) + b"\xe9", "line 3: the text is not UTF-8"),
        (file(case("c"), review("c", "a", repeat=3), repeats=2), "line 3: it is repeat 3, but the study has 2"),
        (file(case("c"), *(review("c", f"a{n}") for n in range(201))), "line 203: a study has at most 200 lanes"),
        (file(*(case(n, group=n) for n in range(201))), "line 202: a study has at most 200 lanes and 200 groups"),
        (file(*map(case, range(5001)), review(0, "a"), repeats=100), "over 500,000 reviews"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_refused_whole(data, cause):
    assert cause in refusal(data)


@pytest.mark.parametrize(("limit", "cause"), [("MAX_BYTES", "over the limit"), ("MAX_DEFECTS", "at most 3 defects")])
def test_the_limits_of_size(monkeypatch, limit, cause):
    monkeypatch.setattr(reading, limit, 3)
    assert cause in refusal(WHOLE)


def test_a_row_given_twice_counts_once_whatever_the_order_of_its_findings():
    study = read_study(file(case("c", "g"), review("c", "a", "g", ""), review("c", "a", "", "g", repeat=1)))
    assert len(study.reviews) == 1


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + WHOLE.replace(b"\n", b"\r\n"),
        WHOLE.replace(b"\n", b"\r"),
        WHOLE.decode().encode("utf-16"),
        WHOLE.replace(b"\n", b" \n\n\t").strip(),
        WHOLE.replace(b'"high"', b'" High"').replace(b'"lane"', b'"Lane"'),
        WHOLE + b"\xef\xbb\xbf" + WHOLE,
    ],
    ids=["windows", "cr", "utf-16", "blank lines", "capitals", "joined"],
)
def test_files_as_people_save_them(saved):
    assert read_study(saved) == read_study(WHOLE)


def test_keys_of_ones_own_may_look_like_those_of_another_kind_of_line():
    rows = case("c", "g"), review("c", "a", finding("g", score=0.9, line=3), meta={"names": [], "cases": 1})
    assert read_study(file(*rows, cases=1)) == read_study(file(case("c", "g"), review("c", "a", "g")))


def test_a_study_is_written_as_it_is_read():
    rich = finding("g", title="a\u2028b", level="certain", severity="low", gating=False, verified=True)
    study = read_study(file(case(7, "g", group="x" * 299 + " y"), review(7, "é", rich, tokens=0, verdict="Block")))
    assert read_study(as_file(study)) == study
