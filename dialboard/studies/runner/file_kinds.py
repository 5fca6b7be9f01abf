"""Tells a project's tests, changelog and documentation from its code."""

import re
from collections.abc import Collection
from enum import Enum, auto
from pathlib import PurePosixPath

_TEST_FOLDER = re.compile(
    r"(.*[._-]|unit|android|integration)?tests?|testing|testsuite|test[_-]?data|specs?|e2e|cypress"
    r"|__(tests|snapshots|mocks|fixtures)__"
)
_TEST_STEM = re.compile(r"tests?|conftest|tests?[_-].*|.*[._-](tests?|unittest|spec|cy)")
_CAMEL_CASE_TEST = re.compile(r"[Tt]est[A-Z].*|.*[a-z0-9]Tests?")
_TEST_SUFFIXES = frozenset([".t", ".bats", ".feature", ".snap"])
_RUST_TESTS = re.compile(rb"(?m)^(?:\r?\n)?#\[cfg\(test\)\]\s{1,9}mod \w{1,99} \{\r?\n")
_END_OF_MODULE = re.compile(rb"(?m)^\}\r?$\n?")
_CHANGELOG_FOLDERS = frozenset(
    ["changelog", "changelogs", "changelog.d", ".changeset", ".changes", "newsfragments", "releasenotes"]
)
_CHANGELOG_STEM = re.compile(r"(change_?-?log|changes|news|history|release_?-?notes|releases|whats_?-?new)([._-].*)?")
_PROSE_SUFFIXES = frozenset([".md", ".mdx", ".markdown", ".rst", ".adoc", ".rdoc", ".org"])
_PLAIN_SUFFIXES = frozenset(["", ".txt"])
_NOTE_SUFFIXES = frozenset([".yml", ".yaml", ".bugfix", ".fixed", ".fix", ".security"])


class FileKind(Enum):
    CODE = auto()
    TEST = auto()
    CHANGELOG = auto()
    DOCUMENTATION = auto()


def kind_of(path: str) -> FileKind:
    file = PurePosixPath(path.lower())
    folders = set(file.parts[:-1])
    is_text = file.suffix in _PROSE_SUFFIXES or file.suffix in _PLAIN_SUFFIXES
    if is_text and _CHANGELOG_STEM.fullmatch(file.stem):
        return FileKind.CHANGELOG
    if folders & _CHANGELOG_FOLDERS and (is_text or file.suffix in _NOTE_SUFFIXES):
        return FileKind.CHANGELOG
    if file.suffix in _TEST_SUFFIXES or any(_TEST_FOLDER.fullmatch(folder) for folder in folders):
        return FileKind.TEST
    if _TEST_STEM.fullmatch(file.stem) or _CAMEL_CASE_TEST.fullmatch(PurePosixPath(path).stem):
        return FileKind.TEST
    if file.suffix in _PROSE_SUFFIXES or (is_text and (file.stem == "readme" or folders & {"doc", "docs"})):
        return FileKind.DOCUMENTATION
    return FileKind.CODE


def telling_files(paths: Collection[str]) -> set[str]:
    """Return those of a fix's files that tell of the defect without being part of it.

    A fix with no code, such as one to an agent's prompt, is in its prose.
    """
    kinds = {path: kind_of(path) for path in paths}
    fixed = FileKind.CODE if FileKind.CODE in kinds.values() else FileKind.DOCUMENTATION
    return {path for path, kind in kinds.items() if kind is not fixed}


def rust_tests(source: bytes) -> bytes:
    """Return a Rust file's first module of tests, if it has one that is laid out as rustfmt does."""
    start = _RUST_TESTS.search(source)
    if start is None:
        return b""
    end = _END_OF_MODULE.search(source, start.end())
    return source[start.start() : end.end()] if end else b""
