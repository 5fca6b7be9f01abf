import resource
import sys

import pytest

from tests.operating.acts import WEEK, assert_whole, await_snapshot, document, documents, post
from tests.operating.disks import small_disk
from tests.services import Postgres

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a disk can be filled only on Linux")


@pytest.fixture
def disk(cleanup):
    return cleanup.enter_context(small_disk())


def post_until_refused(server, token):
    """Those that were taken, and the one that was not. A database first uses up the room that it already has."""
    taken = set()
    for pr in range(2, 1000):
        body = document(pr) + b"# padding\n" * 2000
        if (status := post(server, token, body)) != 201:
            assert status == 503
            return taken, body
        taken.add(body)
    pytest.fail("the disk never filled")


def assert_recovered(installation, server, token, taken, refused):
    assert documents(installation) == {document(1), *taken}
    assert post(server, token, refused) == 201
    assert_whole(installation)
    await_snapshot(installation, runs=len(taken) + 2)


def test_under_sqlite(disk, install):
    here = install("sqlite", home=disk.folder / "home")
    token, server = here.token(), here.serve()
    assert post(server, token, document(1)) == 201
    with disk.full(server.process):
        taken, refused = post_until_refused(server, token)
        assert server.request(f"/reports/{WEEK}/")[0] == 200
    assert_recovered(here, server, token, taken, refused)
    assert here.column("PRAGMA integrity_check") == ["ok"]


def test_under_postgres(disk, cleanup, install):
    postgres = cleanup.enter_context(Postgres(within=disk.folder))
    here = install("postgres", postgres=postgres)
    token, server = here.token(), here.serve()
    assert post(server, token, document(1)) == 201
    with disk.full(postgres.process):
        taken, refused = post_until_refused(server, token)
        # It ends itself if it can't write its log of changes, so it is restarted either way.
        postgres.stop()
    postgres.start()
    assert_recovered(here, server, token, taken, refused)


def test_a_backup_that_does_not_fit_leaves_no_file(install, database, tmp_path):
    here = install(database)
    here.token()
    (folder := tmp_path / "backups").mkdir()
    limit = f"import resource; resource.setrlimit({resource.RLIMIT_FSIZE}, (1 << 16, 1 << 16))"
    back_up = f"from dialboard import cli; import sys; sys.argv[1:] = ['backup', '{folder}']; cli.main()"
    done = here.attempt("shell", "--no-imports", "-c", f"{limit}; {back_up}")
    assert (done.returncode, done.stderr.startswith("No backup was written to ")) == (1, True), done.stderr
    assert list(folder.iterdir()) == []
