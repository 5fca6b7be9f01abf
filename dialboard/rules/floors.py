"""Surfaces, the paths that imply them, and the floor that some of them set."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

import re2
from pathspec import GitIgnoreSpec

from postmortems.parsing.record import Frozen

from .dials import DIALS, Settings, Value
from .floor_patterns import FLOOR_PATTERNS, PROSE_PATTERNS

FLOOR_ZONE = 1
FLOOR: Settings = {name: dial.floor for name, dial in DIALS.items() if dial.floor}
BUILT_IN_FLOORS = tuple(FLOOR_PATTERNS)

MAX_PATTERNS = 100
MAX_PATTERN_LENGTH = 200


class Surface(Frozen):
    """`patterns` are those that the lead can change. A built-in floor has its FLOOR_PATTERNS as well."""

    floor: bool
    patterns: list[str] = []


_OTHER_PATTERNS = {
    "ui": "*.tsx *.jsx *.vue *.svelte *.css *.scss *.html",
    "api": "**/api/** openapi.*",
    "docs": "*.md *.rst **/docs/**",
    "tests": "**/tests/** test_* *.test.* *_test.*",
    "infra": "Dockerfile *.tf .github/workflows/**",
    "dependencies": "*.lock package.json package-lock.json requirements*.txt pyproject.toml go.mod",
}
KNOWN_SURFACES = {name: Surface(floor=True) for name in BUILT_IN_FLOORS}
KNOWN_SURFACES |= {name: Surface(floor=False, patterns=text.split()) for name, text in _OTHER_PATTERNS.items()}

# What parts the words of `userLogin`, `SSOLogin`, `prod2` and `(auth)`.
_WORD_GAP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[a-z])(?=[0-9])|[^\w./-]")


def floors_among(names: Iterable[str], known: Mapping[str, Surface]) -> list[str]:
    """Return the names that are floors. The built-in floors hold whatever the stored table says."""
    floors = set()
    for name in names:
        if name in BUILT_IN_FLOORS or (name in known and known[name].floor):
            floors.add(name)
    return sorted(floors)


def with_floor(settings: Settings) -> dict[str, Value]:
    """Return the settings with each dial at or above its floor."""
    raised = dict(settings)
    for name, least in FLOOR.items():
        raised[name] = DIALS[name].higher(settings.get(name, least), least)
    return raised


def all_patterns(name: str, surface: Surface) -> list[str]:
    """Return every pattern that implies a surface: any built-in ones, then the lead's."""
    built_in = FLOOR_PATTERNS.get(name, [])
    return list(dict.fromkeys([*built_in, *surface.patterns]))


def implied(paths: Iterable[str], known: Mapping[str, Surface]) -> set[str]:
    """Return the surfaces that these paths imply. Letter case and the direction of a slash make no difference."""
    files = _files(paths)
    lowered = {file.lower() for file in files}
    surfaces = _built_in_floors(files)
    for name, surface in known.items():
        if _any_matches(surface.patterns, lowered):
            surfaces.add(name)
    return surfaces


def _files(paths: Iterable[str]) -> set[str]:
    files = set()
    for path in paths:
        file = posixpath.normpath(path.strip().strip('"').replace("\\", "/"))
        files.add(file)
        # A name with no extension may be a folder, which stands for what is in it.
        if "." not in posixpath.basename(file):
            files.add(f"{file}/_")
    return files


def _built_in_floors(files: Iterable[str]) -> set[str]:
    prose = _spec(tuple(PROSE_PATTERNS))
    spellings = set()
    for file in files:
        if not prose.match_file(file.lower()):
            spellings.add(file.lower())
            spellings.add(_WORD_GAP.sub("_", file).lower())
    return {name for name, patterns in FLOOR_PATTERNS.items() if _any_matches(patterns, spellings)}


def _any_matches(patterns: list[str], files: Collection[str]) -> bool:
    if not patterns or not files:
        return False
    return any(map(_spec(tuple(patterns)).match_file, files))


@lru_cache(maxsize=64)
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    # With Python's own engine, each wildcard multiplies the time by the length of the path.
    return GitIgnoreSpec.from_lines([pattern.lower() for pattern in patterns], backend="re2")


def read_patterns(text: str) -> list[str]:
    """Read one gitignore pattern a line. Raises ValueError with what was expected."""
    lines = [line.strip() for line in text.splitlines()]
    patterns = [line for line in lines if line and not line.startswith("#")]
    if len(patterns) > MAX_PATTERNS:
        raise ValueError(f"at most {MAX_PATTERNS} patterns")
    for pattern in patterns:
        if len(pattern) > MAX_PATTERN_LENGTH:
            raise ValueError(f"a pattern of up to {MAX_PATTERN_LENGTH} characters, not “{pattern[:60]}”")
        if not _is_well_formed(pattern):
            raise ValueError(f"a gitignore pattern, not “{pattern}”")
    return patterns


def _is_well_formed(pattern: str) -> bool:
    if pattern.count("[") > pattern.count("]") + pattern.count("\\["):
        return False
    try:
        _spec((pattern,))
    except (ValueError, re.error, re2.error):
        return False
    return True
