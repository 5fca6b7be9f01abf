import ssl

import certifi
import httpx
import pytest

from dialboard.reports.digests.mail import SENDER, VARIABLE, send
from dialboard.reports.digests.message import Message
from postmortems.sources import web
from postmortems.sources.base import LastingError
from tests.digests.certificates import make_certificate
from tests.sweeps.standin import StandIn


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path, key = make_certificate(tmp_path_factory.mktemp("tls"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, key)
    return path, context


@pytest.fixture
def server(stand_ins):
    return stand_ins[0]


@pytest.fixture
def send_by(monkeypatch):
    def send_one(url, sender="dialboard@acme.test"):
        monkeypatch.setenv(VARIABLE, url)
        monkeypatch.setenv(SENDER, sender)
        send(Message("Subject", ["A line."], "/"), "ada@acme.test", "1")

    return send_one


@pytest.mark.parametrize(("how", "query"), [("starttls", ""), ("tls", "?ssl=true")])
def test_tls_needs_a_trusted_certificate(server, send_by, certificate, monkeypatch, how, query):
    path, context = certificate
    server.start(**{how: context})
    with pytest.raises(LastingError, match=r"certificate is not trusted.*SSL_CERT_FILE"):
        send_by(server.url("submission") + query)
    assert server.sign_ins == 0
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    send_by(server.url("submission") + query)
    assert server.texts == ["A line.\n"]


def test_a_private_authority_does_not_replace_the_public_ones(server, send_by, certificate, monkeypatch, tmp_path):
    public_authority, context = certificate
    private_authority, _ = make_certificate(tmp_path)
    monkeypatch.setattr(certifi, "where", lambda: str(public_authority))
    monkeypatch.setenv("SSL_CERT_FILE", str(private_authority))
    server.start(starttls=context)
    send_by(server.url("submission"))
    assert server.texts == ["A line.\n"]


def test_a_missing_file_of_authorities_is_explained(server, send_by, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    with pytest.raises(LastingError, match="SSL_CERT_FILE names no certificates"):
        send_by(server.url("submission"))


def test_a_server_without_starttls_never_gets_the_password(server, send_by):
    server.start()
    with pytest.raises(LastingError, match="lacks the TLS"):
        send_by(server.url("submission"))
    assert server.sign_ins == 0


@pytest.mark.parametrize("url", ["127.0.0.1:{0}", "http://127.0.0.1:{0}", "smtp://127.0.0.1:{0}/rest@127.0.0.1:{0}"])
def test_a_malformed_address_is_explained(server, send_by, url):
    with pytest.raises(LastingError, match="is not a mail server's address"):
        send_by(url.format(server.port))


@pytest.mark.parametrize("sender", ["", "dialboard", "a@acme.test\nBcc: eve@acme.test"])
def test_a_bad_sender_is_explained(server, send_by, sender):
    server.start()
    with pytest.raises(LastingError, match=SENDER):
        send_by(server.url(), sender)
    assert server.received == []


def test_mail_does_not_announce_http_after_a_request_to_a_web_service(server, send_by, monkeypatch, tmp_path):
    path, key = make_certificate(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, key)
    context.set_alpn_protocols(["http/1.1"])
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with StandIn(tls=context) as service:
        assert web.request("Service", "GET", httpx.URL(service.url)).status == 200
    server.start(starttls=context)
    send_by(server.url("submission"))
    assert server.texts == ["A line.\n"]
