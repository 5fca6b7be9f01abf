from dialboard.rules.dials import Dial
from dialboard.rules.measure_keys import Measure
from dialboard.upgrades import derive_again_if_outdated
from postmortems.models import IngestSettings
from postmortems.versions import fingerprint
from tests.support import block, post


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text)
    return fingerprint([folder])


def subclasses(base):
    return [base, *(found for child in base.__subclasses__() for found in subclasses(child))]


def test_the_version_changes_with_the_source_and_with_nothing_else(tmp_path):
    first = write(tmp_path / "here", {"dials/passes.py": b"CAP = 3\n"})
    assert write(tmp_path / "windows", {"dials/passes.py": b"CAP = 3\r\n"}) == first
    assert write(tmp_path / "here", {"__pycache__/passes.pyc": b"\xff", "dials/.#passes.py": b"\xff"}) == first
    changed = write(tmp_path / "here", {"dials/passes.py": b"CAP = 4\n"})
    added = write(tmp_path / "here", {"dials/new.py": b""})
    assert len({first, changed, added}) == 3


def test_every_dial_and_measure_is_defined_in_code_that_the_version_covers(settings):
    modules = {found.__module__ for found in subclasses(Dial) + subclasses(Measure)}
    covered = tuple(f"{package}." for package in [*settings.DERIVING_CODE, "tests"])
    assert [module for module in modules if not module.startswith(covered)] == []


def test_runs_are_derived_again_only_if_other_code_derived_them(db):
    post(block())
    derive_again_if_outdated()
    assert IngestSettings.current().rebuild_after is None
    IngestSettings.objects.update(derived_version="another")
    derive_again_if_outdated()
    derive_again_if_outdated()
    assert IngestSettings.objects.values_list("rebuilds", "rebuild_after").get() == (1, 0)
