"""A real SMTP server on loopback, which can be told to misbehave."""

import asyncio
import socket
from email import message_from_bytes, policy
from threading import Thread
from urllib.parse import quote

from aiosmtpd.smtp import SMTP, AuthResult

PASSWORD = "s3cret/p@ss-Zq81"


class MailServer:
    """Its port is held from the start, and refuses connections until `start`."""

    def __init__(self):
        self.received, self.asked_for, self.sign_ins = [], [], 0
        self.refusals, self.password, self.hangs = {}, PASSWORD, False
        self._socket = socket.socket()
        self._socket.bind(("127.0.0.1", 0))
        self.port = self._socket.getsockname()[1]
        self._thread = None

    def url(self, scheme="smtp"):
        return f"{scheme}://dialboard:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}"

    def start(self, starttls=None, tls=None):
        def session():
            return SMTP(
                self,
                hostname="mail.test",
                authenticator=self._sign_in,
                auth_require_tls=bool(starttls),
                tls_context=starttls,
                require_starttls=bool(starttls),
            )

        async def serve():
            server = await self._loop.create_server(session, sock=self._socket, ssl=tls)
            await self._stopped.wait()
            server.close()

        def run():
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(serve())

        self._socket.listen()
        self._loop, self._stopped = asyncio.new_event_loop(), asyncio.Event()
        self._thread = Thread(target=run, daemon=True)
        self._thread.start()

    def stop(self):
        if self._thread:
            self._loop.call_soon_threadsafe(self._stopped.set)
            self._thread.join()
        self._socket.close()

    @property
    def subjects(self):
        return [mail["Subject"] for mail in self.received]

    @property
    def texts(self):
        return [mail.get_content().replace("\r\n", "\n") for mail in self.received]

    def _sign_in(self, server, session, envelope, mechanism, given):
        self.sign_ins += 1
        if (given.login, given.password) == (b"dialboard", self.password.encode()):
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 5.7.8 {given.password.decode()} is wrong")

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.asked_for.append(address)
        tls = server.transport.get_extra_info("ssl_object")
        if tls and tls.selected_alpn_protocol():
            return "554 5.7.0 This port is not for the protocol that you announced"
        if self.hangs:
            await self._stopped.wait()
        if not session.authenticated:
            return "530 5.7.0 Authentication required"
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"
