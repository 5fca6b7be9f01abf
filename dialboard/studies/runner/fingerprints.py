"""Hashes of what a study's reviews depend on, and of what only their judging does.

A spec's comments, layout and order are in neither, nor is the folder that it is in.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, replace

from .plan import Lane, PreparedCase, Spec


def case_fingerprint(case: PreparedCase) -> str:
    """Return a hash of what a lane sees of a case."""
    return _hash([case.id, case.base_tree, case.changed_tree])


def lane_fingerprint(lane: Lane) -> str:
    """Return a hash of a lane's settings. Its program's contents are left out, so that it can be mended and retried."""
    return _hash(asdict(replace(lane, command=lane.written_command)))


def reviews_fingerprint(spec: Spec, cases: Sequence[PreparedCase]) -> str:
    """Return a hash that changes when reviews that were made no longer answer the spec."""
    return _hash([sorted(map(case_fingerprint, cases)), sorted(map(lane_fingerprint, spec.lanes)), spec.repeats])


def judging_fingerprint(spec: Spec, cases: Sequence[PreparedCase]) -> str:
    """Return a hash that changes when the same findings must be judged again."""
    defects = {}
    for case in cases:
        defects[case.id] = {defect.id: asdict(defect) for defect in case.defects}
    return _hash([spec.judge.kind, spec.judge.name, spec.judge.written_command, defects])


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
