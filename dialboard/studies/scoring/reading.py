"""A JSON Lines file to a study. One bad line refuses the whole file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from postmortems.parsing import UnreadableError
from postmortems.parsing.document import decode

from .keys import quote, safe_start
from .lines import StudyLine, read_line, read_line_by_first_rules
from .study import Case, CaseReview, ReadingRemarks, Study, StudyHeading
from .synonyms import StrayText

MAX_BYTES = 64 * 1024 * 1024
MAX_LINE = 1024 * 1024
MAX_LANES = 200
MAX_GROUPS = 200
MAX_OWED = 500_000
MAX_DEFECTS = 200_000
MAX_FINDINGS = 1_000_000
NAMED_IGNORED_KEYS = 20

# Not splitlines: JSON may hold other line separators as they are.
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")


class StudyTooLargeError(UnreadableError):
    def __init__(self) -> None:
        super().__init__(f"it is over the limit of {MAX_BYTES >> 20} MB")


def read_study(data: bytes, registered: Study | None = None) -> Study:
    """Return the study in a file. One with no study line, or no cases, takes those that were `registered`."""
    return _read(data, registered, read_line)


def read_results(data: bytes, registered: Study | None = None) -> Study:
    """Return the study in a file, which must have reviews."""
    study = read_study(data, registered)
    if not study.reviews:
        raise UnreadableError("it has no reviews")
    return study


def read_by_first_rules(data: bytes, registered: Study | None = None) -> Study:
    """Return the study as the first rules read it, which is what a study that they stored was scored on."""
    return _read(data, registered, read_line_by_first_rules)


def _read(data: bytes, registered: Study | None, read_one: Callable[[str], StudyLine]) -> Study:
    if len(data) > MAX_BYTES:
        raise StudyTooLargeError
    collector = _StudyCollector()
    for number, text in _numbered_lines(data):
        try:
            collector.add(number, read_one(text))
        except UnreadableError as error:
            raise UnreadableError(error.cause, number) from None
    return collector.study(registered)


def _numbered_lines(data: bytes) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(_LINE.finditer(decode(data)), 1):
        # Files that were joined with cat or copy keep their marks of beginning and end.
        text = line[1].strip().lstrip("\ufeff").strip("\x1a")
        if len(text) > MAX_LINE:
            raise UnreadableError(f"a line is at most {MAX_LINE >> 20} MB", number)
        if text:
            yield number, text


def _is_same_case(one: Case, other: Case) -> bool:
    if Counter(one.defects) != Counter(other.defects):
        return False
    return replace(one, defects=()) == replace(other, defects=())


def _is_same_review(one: CaseReview, other: CaseReview) -> bool:
    if Counter(one.findings) != Counter(other.findings):
        return False
    return replace(one, findings=()) == replace(other, findings=())


class _StudyCollector:
    """Gathers a file's rows, each with the number of its line. A row that is given twice counts once."""

    def __init__(self) -> None:
        self.heading: StudyHeading | None = None
        self.heading_line = 0
        self.cases: dict[str, tuple[int, Case]] = {}
        self.reviews: dict[tuple[str, str, int, int], tuple[int, CaseReview]] = {}
        self.completed_on_line: dict[tuple[str, str, int], int] = {}
        self.lane_spellings: dict[str, str] = {}
        self.group_spellings: dict[str, str] = {}
        self.defects = 0
        self.findings = 0
        self.ignored_keys: set[str] = set()
        self.findings_in_approvals = 0
        self.stray_lines: dict[tuple[str, StrayText], int] = {}

    def add(self, number: int, line: StudyLine) -> None:
        self.ignored_keys.update(line.ignored_keys)
        if isinstance(line.row, StudyHeading):
            self._add_heading(number, line.row)
        elif isinstance(line.row, Case):
            self._add_case(number, line.row)
        else:
            self._add_review(number, line.row, line)
        self._check_limits()

    def study(self, registered: Study | None) -> Study:
        reviews = [review for _, review in self.reviews.values()]
        ignored_keys = [safe_start(key) for key in sorted(self.ignored_keys)[:NAMED_IGNORED_KEYS]]
        remarks = ReadingRemarks(ignored_keys, self.findings_in_approvals)
        study = Study(self._heading_or(registered), self._cases_or(registered), reviews, remarks=remarks)
        defect_ids = {}
        for case in study.cases:
            defect_ids[case.id] = {defect.id for defect in case.defects}
        for number, review in self.reviews.values():
            _check_review(number, review, defect_ids.get(review.case), study.heading)
        self._check_strays(defect_ids)
        _check_reviews_owed(study)
        return study

    def _add_heading(self, number: int, heading: StudyHeading) -> None:
        if self.heading is None:
            self.heading = heading
            self.heading_line = number
        elif heading != self.heading:
            raise UnreadableError(f"it differs from line {self.heading_line}, which is also the study's own line")

    def _add_case(self, number: int, case: Case) -> None:
        group = self.group_spellings.setdefault(case.group.casefold(), case.group)
        if group != case.group:
            case = replace(case, group=group)
        if len({defect.id for defect in case.defects}) < len(case.defects):
            raise UnreadableError("two of its defects have the same id")
        first_line, first = self.cases.setdefault(case.id, (number, case))
        if first_line == number:
            self.defects += len(case.defects)
        elif not _is_same_case(first, case):
            raise UnreadableError(f"it differs from line {first_line}, which is also case {quote(case.id)}")

    def _add_review(self, number: int, review: CaseReview, line: StudyLine) -> None:
        lane = self.lane_spellings.setdefault(review.lane.casefold(), review.lane)
        if lane != review.lane:
            review = replace(review, lane=lane)
        self.findings += len(review.findings)
        first_line, first = self.reviews.setdefault(
            (review.case, lane, review.repeat, review.attempt), (number, review)
        )
        if first_line == number:
            self._check_completed_once(number, review)
            self.findings_in_approvals += line.findings_in_approval
        elif not _is_same_review(first, review):
            raise UnreadableError(
                f"it differs from line {first_line}, which is also that case, lane and repeat. "
                "Give a retry the next “attempt”, or another review the next “repeat”"
            )
        for stray in line.stray_texts:
            self.stray_lines.setdefault((review.case, stray), number)

    def _check_completed_once(self, number: int, review: CaseReview) -> None:
        """Refuse a second complete attempt, since choosing between two answers would flatter the lane."""
        if not review.complete:
            return
        first_line = self.completed_on_line.setdefault((review.case, review.lane, review.repeat), number)
        if first_line != number:
            raise UnreadableError(
                f"it and line {first_line} are both complete attempts at that case, lane and repeat. "
                "Only a failed or partial review is retried, so give this one the next “repeat”"
            )

    def _check_limits(self) -> None:
        if len(self.lane_spellings) > MAX_LANES or len(self.group_spellings) > MAX_GROUPS:
            raise UnreadableError(f"a study has at most {MAX_LANES} lanes and {MAX_GROUPS} groups")
        if self.defects > MAX_DEFECTS or self.findings > MAX_FINDINGS:
            raise UnreadableError(f"a study has at most {MAX_DEFECTS:,} defects and {MAX_FINDINGS:,} findings")
        if len(self.cases) > MAX_OWED or len(self.reviews) > MAX_OWED:
            raise UnreadableError(f"a study has at most {MAX_OWED:,} cases, and as many reviews")

    def _heading_or(self, registered: Study | None) -> StudyHeading:
        if self.heading:
            return self.heading
        if registered:
            return registered.heading
        raise UnreadableError('it has no line such as {"type": "study", "name": "...", "scorer": "..."}')

    def _cases_or(self, registered: Study | None) -> Sequence[Case]:
        if self.cases:
            return [case for _, case in self.cases.values()]
        if registered:
            return registered.cases
        raise UnreadableError("it has no cases")

    def _check_strays(self, defect_ids: dict[str, set[str]]) -> None:
        for (case_id, stray), number in self.stray_lines.items():
            if stray.text in defect_ids[case_id]:
                raise UnreadableError(
                    f"{quote(stray.key)} is not a key, but it names the defect {quote(stray.text)}. "
                    f"Say what was found under “{stray.proper_key}”, with [] for nothing",
                    number,
                )


def _check_review(number: int, review: CaseReview, defect_ids: set[str] | None, heading: StudyHeading) -> None:
    if defect_ids is None:
        raise UnreadableError(f"there is no case {quote(review.case)}", number)
    for finding in review.findings:
        for defect_id in finding.matches:
            if defect_id not in defect_ids:
                raise UnreadableError(f"case {quote(review.case)} has no defect {quote(defect_id)}", number)
    if heading.repeats and review.repeat > heading.repeats:
        raise UnreadableError(f"it is repeat {review.repeat}, but the study has {heading.repeats}", number)


def _check_reviews_owed(study: Study) -> None:
    owed = 0
    for lane in study.lanes:
        owed += sum(study.repeats(lane, case.id) for case in study.cases)
        if owed > MAX_OWED:
            raise UnreadableError(f"its lanes, cases and repeats call for over {MAX_OWED:,} reviews")
