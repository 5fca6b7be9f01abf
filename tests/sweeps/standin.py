"""An HTTP server on this machine, and the mishaps that any service can have."""

import json
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import parse_qsl, urlsplit

HANG, HANG_UP = object(), object()


@dataclass
class Asked:
    path: str
    query: dict
    headers: Message
    body: bytes
    method: str


@dataclass
class Answer:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        service, url = self.server.service, urlsplit(self.path)
        asked = Asked(
            url.path,
            dict(parse_qsl(url.query)),
            self.headers,
            self.rfile.read(int(self.headers["Content-Length"] or 0)),
            self.command,
        )
        service.asked.append(asked)
        mishap = service.mishaps.popleft() if service.mishaps else service.broken.get(asked.path)
        answer = mishap or service.answer(asked)
        if answer is HANG:
            service.closing.wait()
        elif answer is not HANG_UP:
            with suppress(ConnectionError):
                self._send(answer)

    def do_POST(self):
        self.do_GET()

    def do_PATCH(self):
        self.do_GET()

    def _send(self, answer):
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in ({"Content-Length": len(body)} | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class StandIn:
    """`mishaps` answer the next requests, one each, and None lets one through. `broken` is by path, and lasts."""

    def __init__(self, tls=None):
        self.asked, self.mishaps, self.broken, self.closing = [], deque(), {}, Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
            self.url = self.url.replace("http:", "https:")

    def answer(self, asked):
        return Answer([])

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
