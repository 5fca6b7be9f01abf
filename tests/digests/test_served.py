from urllib.parse import quote

from tests.digests.acts import BREACH, environment, heard, last_said, record
from tests.digests.mail_server import PASSWORD
from tests.digests.slack_server import SECRET
from tests.processes import dialboard, eventually, serving, sql

ADD_RECIPIENT = "from dialboard.reports.models import Recipient; Recipient.objects.create(address='ada@acme.test')"


def test_a_posted_breach_reaches_both_channels_and_no_secret_is_written(stand_ins, tmp_path):
    for each in stand_ins:
        each.start()
    with serving(tmp_path, **environment(*stand_ins)) as server:
        assert dialboard(tmp_path, "shell", "-c", ADD_RECIPIENT).returncode == 0
        posted = server.request("/api/v1/postmortems/", record(surfaces=["auth"]).encode(), server.token("ingest"))
        assert posted[0] == 201
        eventually(lambda: all(each.received for each in stand_ins))
        assert server.stop() == 0
    assert heard(stand_ins) == [BREACH]
    last_said(stand_ins, "acme/shop#1 touched auth")
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    written += str(sql(tmp_path, "SELECT * FROM reports_delivery")).encode()
    assert b"ada@acme.test" in written
    assert [secret for secret in (SECRET, PASSWORD, quote(PASSWORD, safe="")) if secret.encode() in written] == []
