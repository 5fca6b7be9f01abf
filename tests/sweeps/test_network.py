"""Private authorities and proxies, on servers of this machine."""

import os
import select
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread

import httpx
import pytest

from postmortems.sources import network, web
from postmortems.sources.base import LastingError, PassingError
from tests.sweeps.standin import StandIn


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch, github, linear):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)


def status_of(server):
    return web.request("The server", "GET", httpx.URL(server.url)).status


def with_own_certificate(path):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    make = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={path.stem} -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", f"{path}.key", "-out", path], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, f"{path}.key")
    return StandIn(context)


def test_trusting_a_private_server_breaks_no_public_one(tmp_path, monkeypatch):
    monkeypatch.setattr("certifi.where", lambda: str(tmp_path / "public.pem"))
    with (
        with_own_certificate(tmp_path / "public.pem") as public,
        with_own_certificate(tmp_path / "private.pem") as private,
        with_own_certificate(tmp_path / "other.pem") as other,
    ):
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "private.pem"))
        assert (status_of(private), status_of(public)) == (200, 200)
        with pytest.raises(LastingError, match=r"certificate is not trusted.*SSL_CERT_FILE"):
            status_of(other)


@pytest.mark.parametrize("content", [None, "not a certificate"])
def test_a_certificate_file_that_is_missing_or_broken_is_named(tmp_path, monkeypatch, content):
    if content:
        (tmp_path / "ca.pem").write_text(content)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with pytest.raises(LastingError, match="SSL_CERT_FILE names no certificates"):
        network.tls_context("http")


def relay(client, server):
    """SOCKS 5 with no sign-in, which leads only to the one server."""
    client.recv(3)
    client.sendall(b"\x05\x00")
    client.recv(300)
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)) as target:
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        while True:
            ready = select.select([client, target], [], [])[0][0]
            data = ready.recv(65536)
            if not data:
                return
            (target if ready is client else client).sendall(data)


def hang_up(client, server):
    client.recv(3)


def stay_silent(client, server):
    client.recv(3)
    client.recv(1)


@contextmanager
def socks_proxy(behaviour, server):
    class Handler(BaseRequestHandler):
        def handle(self):
            proxy.connections += 1
            behaviour(self.request, server)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.daemon_threads, proxy.connections = True, 0
        Thread(target=proxy.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_socks_proxy_is_used(monkeypatch, scheme):
    with StandIn() as server, socks_proxy(relay, server) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.server_address[1]}")
        assert (status_of(server), proxy.connections) == (200, 1)


@pytest.mark.parametrize("behaviour", [hang_up, stay_silent])
def test_a_socks_proxy_that_fails_is_named(monkeypatch, behaviour):
    monkeypatch.setattr(web, "TIMEOUT_SECONDS", 1)
    with StandIn() as server, socks_proxy(behaviour, server) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        with pytest.raises(PassingError, match="could not be reached through the proxy"):
            status_of(server)


@pytest.mark.parametrize("form", ["socks4://ada:secret@{}", "socks://{}", "http://{}x", "socks5://"])
def test_a_proxy_that_cannot_be_used_is_named_and_fails_only_requests_that_need_it(monkeypatch, form):
    with StandIn() as server:
        monkeypatch.setenv("ALL_PROXY", form.format(server.url.removeprefix("http://")))
        with pytest.raises(LastingError, match="is not one that Dialboard can use") as refusal:
            status_of(server)
        assert "secret" not in str(refusal.value)
        monkeypatch.setenv("NO_PROXY", "fd00::/8, 127.0.0.1")
        assert status_of(server) == 200
