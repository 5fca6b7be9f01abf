"""Surfaces, the paths that imply them, and the floor that some of them set."""

import posixpath
import re
from collections.abc import Iterable, Mapping

import re2
from pathspec import GitIgnoreSpec

from postmortems.parsing import values
from postmortems.parsing.record import Frozen

from .dials import DIALS, Settings, Value

FLOOR_ZONE = 1
FLOOR: Settings = {name: each.floor for name, each in DIALS.items() if each.floor}
FIXED_FLOORS = ("auth", "schema", "migrations", "money", "prod_config", "data_deletion")

MAX_PATTERNS = 100


class Surface(Frozen):
    floor: bool
    patterns: list[str] = []


_PATTERNS = {
    "auth": "**/auth/** **/authentication/** **/authorization/** auth.*",
    "schema": "*.sql schema.* **/schema/**",
    "migrations": "**/migrations/** **/db/migrate/** **/alembic/**",
    "money": "**/billing/** **/payments/**",
    "prod_config": "**/prod/** **/production/** prod.* production.* *.prod.* .env.production",
    "data_deletion": "",
    "ui": "*.tsx *.jsx *.vue *.svelte *.css *.scss *.html",
    "api": "**/api/** openapi.*",
    "docs": "*.md *.rst **/docs/**",
    "tests": "**/tests/** test_* *.test.* *_test.*",
    "infra": "Dockerfile *.tf .github/workflows/**",
    "dependencies": "*.lock package.json package-lock.json requirements*.txt pyproject.toml go.mod",
}
KNOWN_SURFACES = {name: Surface(floor=name in FIXED_FLOORS, patterns=text.split()) for name, text in _PATTERNS.items()}

_SYNONYMS = {
    "auth": "authentication authorization authorisation authn authz login permissions oauth",
    "schema": "schemas db_schema database_schema",
    "migrations": "migration db_migration db_migrations database_migration database_migrations",
    "money": "billing payment payments pricing invoicing",
    "prod_config": "production_config production_configuration prod_configuration",
    "data_deletion": "deletion delete_data data_delete",
    "ui": "frontend front_end",
    "docs": "doc documentation",
    "tests": "test testing",
    "infra": "infrastructure ci",
    "dependencies": "dependency deps",
}
_MEANING = {word: name for name, text in _SYNONYMS.items() for word in text.split()}


def surface_name(text: str) -> str:
    key = values.key(text[:200])
    return _MEANING.get(key, key)


def floors_among(names: Iterable[str], known: Mapping[str, Surface]) -> list[str]:
    """The fixed floors hold whatever the stored table says."""
    return sorted({name for name in names if name in FIXED_FLOORS or (name in known and known[name].floor)})


def with_floor(settings: Settings) -> dict[str, Value]:
    return {**settings, **{name: DIALS[name].higher(settings[name], least) for name, least in FLOOR.items()}}


def implied(paths: Iterable[str], known: Mapping[str, Surface]) -> set[str]:
    """Letter case and the direction of a slash make no difference."""
    files = {posixpath.normpath(path.strip().strip('"').replace("\\", "/").lower()) for path in paths}
    # A name with no extension may be a folder, which stands for what is in it.
    files |= {f"{path}/_" for path in files if "." not in posixpath.basename(path)}
    if not files:
        return set()
    return {name for name, surface in known.items() if any(map(_spec(surface.patterns).match_file, files))}


def read_patterns(text: str) -> list[str]:
    """One gitignore pattern a line. Raises ValueError with what was expected."""
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    if len(lines) > MAX_PATTERNS:
        raise ValueError(f"at most {MAX_PATTERNS} patterns")
    for line in lines:
        if len(line) > 200:
            raise ValueError(f"a pattern of up to 200 characters, not “{line[:60]}”")
        try:
            if line.count("[") > line.count("]") + line.count("\\["):
                raise ValueError
            _spec([line])
        except (ValueError, re.error, re2.error):
            raise ValueError(f"a gitignore pattern, not “{line}”") from None
    return lines


def _spec(patterns: Iterable[str]) -> GitIgnoreSpec:
    """With Python's own engine, each wildcard multiplies the time by the length of the path."""
    return GitIgnoreSpec.from_lines((pattern.lower() for pattern in patterns), backend="re2")
