"""`rediss://`, against a real Redis whose certificate names 127.0.0.1 and is signed by nobody known."""

import pytest
from kombu import Connection
from kombu.exceptions import OperationalError

from dialboard import broker
from tests.digests.certificates import make_certificate
from tests.processes import eventually
from tests.services import Redis, free_port


class TlsRedis(Redis):
    def __init__(self):
        super().__init__()
        self.tls_port = free_port()
        self.certificate, self.key = make_certificate(self.folder)

    def command(self):
        files = ["--tls-cert-file", self.certificate, "--tls-key-file", self.key]
        return [*super().command(), "--tls-port", str(self.tls_port), "--tls-auth-clients", "no", *files]


@pytest.fixture(scope="module")
def server():
    with TlsRedis() as started:
        yield started


def answers(url):
    with Connection(broker.address(url), transport_options=broker.transport_options(url)) as connection:
        return connection.default_channel.client.ping()


@pytest.mark.parametrize("query", ["", "?ssl_check_hostname=true", "?ssl_cert_reqs=REQUIRED", "?ssl_cert_reqs=yes"])
def test_a_certificate_from_an_unknown_authority_is_refused(server, query):
    with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
        answers(f"rediss://127.0.0.1:{server.tls_port}/0{query}")


def test_a_private_authority_is_named_in_the_address_or_the_environment(server, monkeypatch):
    assert answers(f"rediss://127.0.0.1:{server.tls_port}/0?ssl_ca_certs={server.certificate}")
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    assert answers(f"rediss://127.0.0.1:{server.tls_port}/0")


def test_a_trusted_certificate_for_another_name_is_refused(server):
    with pytest.raises(OperationalError, match="Hostname mismatch"):
        answers(f"rediss://localhost:{server.tls_port}/0?ssl_ca_certs={server.certificate}")


def test_the_operator_can_say_in_the_address_that_nothing_is_checked(server):
    assert answers(f"rediss://127.0.0.1:{server.tls_port}/0?ssl_cert_reqs=none")


def test_a_worker_says_that_it_does_not_trust_the_certificate(server, start):
    worker = start("worker", REDIS_URL=f"rediss://127.0.0.1:{server.tls_port}/0")
    eventually(lambda: "CERTIFICATE_VERIFY_FAILED" in worker.output)
    assert "Traceback" not in worker.output
