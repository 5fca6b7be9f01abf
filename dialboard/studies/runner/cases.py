"""Builds the base and the change of each case, before any reviewer runs."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dialboard.studies.scoring.keys import quote
from postmortems.parsing import UnreadableError
from postmortems.parsing.document import decode

from .differences import differences
from .git import GitError
from .placing import change_of, placed_defects, refuse_stale_lines
from .plan import CaseKind, PreparedCase, Spec, StatedCase
from .repository import Repository
from .trees import PatchedTree, TreeStore
from .undoing import Fix, base_like_a_reverts, undo


@dataclass(frozen=True)
class _SourceTrees:
    """The trees of the user's repository that a case is made from. Those that it doesn't have are empty."""

    base: str
    before_commit: str
    after_commit: str


@dataclass(frozen=True)
class _Trees:
    base: str
    changed: str
    is_shifted: bool = False


@dataclass(frozen=True)
class _StudyFiles:
    """The spec and its patches, which hold the answers. They are known by their contents too, in case they moved."""

    paths: frozenset[str]
    hashes: frozenset[str]


def prepare_cases(spec: Spec, folder: Path) -> list[PreparedCase]:
    """Return the spec's cases, ready to copy. Their trees are kept in `folder`, which must outlast the reviews."""
    repository = Repository.at(spec.repo)
    store = TreeStore(folder.resolve() / "trees.git", repository.hash_format())
    sources = {}
    for case in spec.cases:
        with _naming(case):
            sources[case.id] = _source_trees(repository, case, store.empty_tree)
    _copy_trees(repository, list(sources.values()), store)
    study_files = _study_files(spec, repository, store)
    has_reverts = any(case.kind is CaseKind.REVERT for case in spec.cases)
    prepared = []
    for case in spec.cases:
        with _naming(case):
            trees = _trees(store, case, sources[case.id], has_reverts)
            prepared.append(_prepare(store, case, trees, study_files))
    return prepared


@contextmanager
def _naming(case: StatedCase) -> Iterator[None]:
    """Add the case, and its line in the spec, to an error."""
    try:
        yield
    except UnreadableError as error:
        raise UnreadableError(f"case {quote(case.id)}: {error.cause}", error.line or case.line) from None


def _source_trees(repository: Repository, case: StatedCase, empty_tree: str) -> _SourceTrees:
    before = after = empty_tree
    if case.commit:
        commit = repository.commit(case.commit)
        after = commit.tree
        if case.kind is CaseKind.REVERT or not case.base:
            before = repository.tree_before(commit) or empty_tree
    if case.base:
        return _SourceTrees(repository.commit(case.base).tree, before, after)
    if case.kind is CaseKind.REVERT:
        return _SourceTrees(after, before, after)
    return _SourceTrees(before, before, after)


def _copy_trees(repository: Repository, sources: list[_SourceTrees], store: TreeStore) -> None:
    trees = set()
    for source in sources:
        trees |= {source.base, source.before_commit, source.after_commit}
    pack = store.git_folder / "incoming"
    with pack.open("wb") as opened:
        repository.export(sorted(trees - {store.empty_tree}), opened)
    store.receive(pack)


def _study_files(spec: Spec, repository: Repository, store: TreeStore) -> _StudyFiles:
    files = {spec.path}
    for case in spec.cases:
        if case.patch:
            files.add(case.patch)
    paths = set()
    for file in files:
        if path := repository.path_of(file.resolve()):
            paths.add(path)
    hashes = {store.hash_of(file.read_bytes()) for file in files if file.stat().st_size}
    return _StudyFiles(frozenset(paths), frozenset(hashes))


def _trees(store: TreeStore, case: StatedCase, source: _SourceTrees, has_reverts: bool) -> _Trees:
    if case.patch:
        patched = _patched(store, source.base, case.patch)
        return _Trees(source.base, patched.tree, patched.is_shifted)
    defect_paths = set()
    for stated in case.defects:
        defect_paths |= {place.path for place in stated.defect.places}
    if case.kind is CaseKind.REVERT:
        base, changed = undo(store, Fix(source.before_commit, source.after_commit, defect_paths), source.base)
        return _Trees(base, changed)
    # A defect with no path might be in a test, which then has to stay in the change.
    if has_reverts and all(stated.defect.places for stated in case.defects):
        return _Trees(base_like_a_reverts(store, source.base, source.after_commit, defect_paths), source.after_commit)
    return _Trees(source.base, source.after_commit)


def _prepare(store: TreeStore, case: StatedCase, trees: _Trees, study_files: _StudyFiles) -> PreparedCase:
    base = _without(store, trees.base, study_files)
    changed = _without(store, trees.changed, study_files)
    if base == changed:
        raise UnreadableError("it changes nothing, so there is nothing to review")
    changed_files = differences(store.git_folder, base, changed)
    change = change_of(changed_files)
    defects = placed_defects(store, case, changed, changed_files)
    if trees.is_shifted:
        refuse_stale_lines(case, change)
    return PreparedCase(case.id, defects, change, base, changed, store.git_folder, case.group, case.split)


def _without(store: TreeStore, tree: str, study_files: _StudyFiles) -> str:
    removed: dict[str, None] = {}
    for path, entry in store.files(tree).items():
        if path in study_files.paths or entry.hash in study_files.hashes:
            removed[path] = None
    return store.edited(tree, removed)


def _patched(store: TreeStore, tree: str, file: Path) -> PatchedTree:
    """Return the tree with a patch applied, however an editor or a shell saved the patch."""
    patch = file.read_bytes().removeprefix(codecs.BOM_UTF8)
    if patch.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        patch = decode(patch, errors="replace").encode()
    forms = [patch]
    # Git ends its own lines with LF alone, so CRLF on every line was added later. The patched file may have it too.
    if patch.count(b"\r\n") == patch.count(b"\n"):
        forms.insert(0, patch.replace(b"\r\n", b"\n"))
    faults = []
    for form in forms:
        try:
            return store.patched(tree, form.removesuffix(b"\n") + b"\n")
        except GitError as error:
            faults.append(error.cause)
    raise UnreadableError(f"the patch {quote(file.name)} does not apply: {faults[0]}")
