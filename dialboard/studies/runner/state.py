"""One run of a spec: what its journal says is done, what is left, and the file that it may write."""

from collections.abc import Mapping, Sequence
from hashlib import file_digest, sha256
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

from dialboard.rules.table import RefusedError
from dialboard.studies.scoring.qualification import Rule
from dialboard.studies.scoring.study import MAX_ATTEMPTS

from .answers import Answer, RawAnswer
from .journal import Began, Entry, Journal, Judged, Registered, Relabelled, Reviewed, Wrote, replace_file
from .judges import Matches
from .lanes import read_answer
from .plan import PreparedCase, Spec
from .terms import terms_of


class ReviewId(NamedTuple):
    case: str
    lane: str
    repeat: int


class RunState:
    """Every change goes to the journal first, so that loading it again gives the same state."""

    def __init__(self, spec: Spec, cases: Sequence[PreparedCase], out: Path) -> None:
        self.spec = spec
        self.cases = {case.id: case for case in cases}
        self.lanes = {lane.name: lane for lane in spec.lanes}
        self.out = out
        self.journal = Journal(out)
        self.id = ""
        self.attempts: dict[ReviewId, list[Answer]] = {}
        self.judges_answers: dict[str, Matches] = {}
        self.registered: Registered | None = None
        self._terms = terms_of(spec, cases)
        self._kept_terms = self._terms
        self._judge = (spec.judge.name, *spec.judge.written_command)
        self._own_files: set[str] = set()

    def load(self) -> None:
        """Read the journal, if there is one. Raise RefusedError if its reviews or the file are not this spec's."""
        for entry in self.journal.entries():
            self._apply(entry)
        if not self.attempts and self._kept_terms != self._terms:
            # No review was made, so nothing is lost by starting again.
            self.id = ""
            self.registered = None
            self._kept_terms = self._terms
        self._refuse_anothers_file()

    def _apply(self, entry: Entry) -> None:
        match entry:
            case Began():
                self.id = entry.run_id
                self._kept_terms = entry.terms
            case Relabelled():
                self._kept_terms = entry.terms
            case Registered():
                self.registered = entry
            case Reviewed():
                self._add_attempt(entry)
            case Judged() if entry.judge == self._judge:
                self.judges_answers.update(entry.matches)
            case Wrote():
                self._own_files.add(entry.sha256)

    def _add_attempt(self, entry: Reviewed) -> None:
        if not self.attempts:
            self._refuse_other_reviews()
        answer = read_answer(self.lanes[entry.lane], entry.raw, self.cases[entry.case].change)
        self.attempts.setdefault(ReviewId(entry.case, entry.lane, entry.repeat), []).append(answer)

    def _refuse_other_reviews(self) -> None:
        changes = self._kept_terms.changes_to_reviewing(self._terms)
        if changes:
            advice = "Undo that to go on, or start a new run with another --out."
            raise RefusedError(changed_spec(self.out, changes, advice))

    def _refuse_anothers_file(self) -> None:
        if not self.out.exists():
            return
        if not self.out.is_file():
            raise RefusedError(f"{self.out} is not a plain file. Give --out a name such as study.jsonl.")
        with self.out.open("rb") as opened:
            content_hash = file_digest(opened, "sha256").hexdigest()
        if self.out.stat().st_size and content_hash not in self._own_files:
            raise RefusedError(
                f"{self.out} is not a file that this run wrote, or it was edited since. "
                "It is left as it is. Move it away, or choose another --out."
            )

    @property
    def changes_to_judging(self) -> list[str]:
        return self._kept_terms.changes_to_judging(self._terms)

    @property
    def owed(self) -> list[ReviewId]:
        """Return every review. All lanes take a case in turn, and all cases come before a repeat."""
        owed = []
        for repeat in range(1, self.spec.repeats + 1):
            for case in self.cases:
                for lane in self.lanes:
                    owed.append(ReviewId(case, lane, repeat))
        return owed

    @property
    def is_finished(self) -> bool:
        return len(self.attempts) == len(self.owed)

    def failures(self) -> dict[ReviewId, str]:
        """Return the cause of each review whose last attempt failed."""
        causes = {}
        for review, answers in self.attempts.items():
            if answers[-1].failure:
                causes[review] = answers[-1].failure
        return causes

    def to_make(self, retry_failed: bool) -> list[ReviewId]:
        failures = self.failures()
        reviews = []
        for review in self.owed:
            is_retry = retry_failed and review in failures and len(self.attempts[review]) < MAX_ATTEMPTS
            if is_retry or review not in self.attempts:
                reviews.append(review)
        return reviews

    def begin(self) -> None:
        """Start the journal, or note in it that the judge or the defects have changed."""
        if not self.id:
            began = Began(run_id=token_hex(16), terms=self._terms)
            self.journal.begin(began)
            self._apply(began)
        elif self.changes_to_judging:
            self._record(Relabelled(terms=self._terms))

    def record_registration(self, rule: Rule, frozen_hash: str) -> None:
        self._record(Registered(rule=rule, frozen_hash=frozen_hash))

    def record_review(self, review: ReviewId, raw: RawAnswer) -> Answer:
        """Keep what a lane printed, and return what it says."""
        self._record(Reviewed(case=review.case, lane=review.lane, repeat=review.repeat, raw=raw))
        return self.attempts[review][-1]

    def record_judgements(self, matches: Mapping[str, Matches]) -> None:
        self._record(Judged(judge=self._judge, matches=dict(matches)))

    def write_file(self, body: bytes) -> None:
        self._refuse_anothers_file()
        content_hash = sha256(body).hexdigest()
        if content_hash not in self._own_files:
            self._record(Wrote(sha256=content_hash))
        replace_file(self.out, body)

    def _record(self, entry: Entry) -> None:
        self.journal.append(entry)
        self._apply(entry)


def changed_spec(out: Path, changes: Sequence[str], advice: str) -> str:
    """Return the refusal of a spec that is not the one that a run began with."""
    lines = [f"The spec has changed since the run into {out} began:"]
    lines += [f"- {change}" for change in changes]
    return "\n".join([*lines, advice])
