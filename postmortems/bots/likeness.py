"""How alike two bots' findings are: by their words, and by where they point."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from postmortems.parsing.bot_reviews import BotFinding

NEAR_LINES = 10
# A bot states the defect first. What follows is advice, which reads alike for different defects.
OPENING_TERMS = 50
OPENING_CHARACTERS = 4000
STEM_LETTERS = 5
SHORTEST_STEM = 3
ENDINGS = ("ing", "ies", "ied", "ed", "ly", "es", "s", "e", "y")
FUNCTION_WORDS = frozenset(
    """
    a about after again all also an and any are as at be because been before being between both but by can could did
    do does doing each either for from had has have having here how i if in into is it its itself may might more most
    much must no nor not of off on once only or other our out over own s same shall should since so some such t than
    that the their them then there these they this those through to too under until up us very was we were what when
    where whether which while who whose why will with within without would you your
    """.split()  # noqa: SIM905
)

LINK = re.compile(r"https?://\S+")
TERM = re.compile(r"\w+")
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
WORD = re.compile(r"[^\W\d_]+|\d+")


class Place(Enum):
    """Where two findings point, one against the other."""

    NEAR = auto()
    UNKNOWN = auto()
    APART = auto()


@dataclass(frozen=True)
class WeighedFinding:
    lane: str
    finding: BotFinding
    weights: Mapping[str, float]
    """The weight of each of its stems. Their squares sum to one."""


def weigh_findings(findings: Mapping[str, Sequence[BotFinding]]) -> list[WeighedFinding]:
    """Every finding with the weights of its words, in the order of their ids.

    A word that a bot uses in many of its findings here is its habit or the pull request's subject. It can't tell one
    defect from another, so it weighs less.
    """
    weighed = []
    for lane, own_findings in findings.items():
        stems = [_stems_of(finding) for finding in own_findings]
        findings_with_stem: Counter[str] = Counter()
        for counts in stems:
            findings_with_stem.update(counts.keys())
        for finding, counts in zip(own_findings, stems, strict=True):
            weighed.append(WeighedFinding(lane, finding, _weights(counts, findings_with_stem)))
    return sorted(weighed, key=lambda each: each.finding.id)


def word_likeness(first: WeighedFinding, second: WeighedFinding) -> float:
    """The cosine of the two findings' words: 0 when they share none, and 1 when they are the same."""
    shared = first.weights.keys() & second.weights.keys()
    # Unlike sum, fsum gives the same result in whatever order the set comes.
    return math.fsum([first.weights[stem] * second.weights[stem] for stem in shared])


def compare_places(first: BotFinding, second: BotFinding) -> Place:
    if first.path and second.path and first.path != second.path:
        return Place.APART
    gap = lines_between(first, second)
    if gap is None:
        return Place.UNKNOWN
    if gap <= NEAR_LINES:
        return Place.NEAR
    return Place.APART


def lines_between(first: BotFinding, second: BotFinding) -> int | None:
    """The gap between two findings' lines, which is 0 if they overlap. None unless both are in one file and commit."""
    if not first.path or first.path != second.path or first.commit != second.commit:
        return None
    first_lines, second_lines = _lines(first), _lines(second)
    if not first_lines or not second_lines:
        return None
    return max(0, min(first_lines) - max(second_lines), min(second_lines) - max(first_lines))


def _lines(finding: BotFinding) -> list[int]:
    return [line for line in (finding.first_line, finding.last_line) if line]


def _weights(counts: Mapping[str, float], findings_with_stem: Counter[str]) -> dict[str, float]:
    weights = {}
    for stem, count in counts.items():
        damped = 1 + math.log(count) if count > 1 else count
        weights[stem] = damped / math.sqrt(findings_with_stem[stem])
    length = math.hypot(*weights.values())
    return {stem: weight / length for stem, weight in weights.items()}


def _stems_of(finding: BotFinding) -> dict[str, float]:
    """How much each stem is used. A title often repeats the start of the text, so the two are not added."""
    counts = _count_stems(finding.text)
    for stem, count in _count_stems(finding.title).items():
        counts[stem] = max(counts[stem], count)
    return counts


def _count_stems(text: str) -> defaultdict[str, float]:
    """How much the opening of a text uses each stem.

    Two bots quote the same code for different defects. So code blocks are left out, and each word of a name such as
    `get_item_key` counts for less than a word of prose.
    """
    prose = " ".join(text.split("```")[::2])
    opening = LINK.sub(" ", prose[:OPENING_CHARACTERS])
    terms = [term for term in TERM.findall(opening) if term.lower() not in FUNCTION_WORDS]
    counts: defaultdict[str, float] = defaultdict(float)
    for term in terms[:OPENING_TERMS]:
        words = WORD.findall(CAMEL_HUMP.sub(" ", term).lower())
        for word in words:
            if word not in FUNCTION_WORDS:
                counts[_stem(word)] += 1 / math.sqrt(len(words))
    return counts


def _stem(word: str) -> str:
    for ending in ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= SHORTEST_STEM:
            return word.removesuffix(ending)[:STEM_LETTERS]
    return word[:STEM_LETTERS]
