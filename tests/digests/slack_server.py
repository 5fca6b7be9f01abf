"""A stand-in for a Slack incoming webhook.

The limits are from docs.slack.dev/reference/block-kit, and the error codes from
api.slack.com/changelog/2016-05-17-changes-to-errors-for-incoming-webhooks. The limit on a whole
message is not documented: it is from a user's report, slackapi/bolt-js 2509.
"""

import json
import re
from html import unescape
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Event, Thread

SECRET = "Xk29vQ7hooksecret"
PATH = f"/services/T000/B000/{SECRET}"
HANG = "hang"
_LONGEST = {"header": 150, "section": 3000}


def _fits(payload):
    blocks = payload["blocks"]
    each = all(0 < len(block["text"]["text"]) <= _LONGEST[block["type"]] for block in blocks)
    return each and len(blocks) <= 50 and len(json.dumps(blocks, ensure_ascii=False)) <= 13_200


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        slack, payload = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        slack.requests += 1
        if self.path != PATH:
            self._say(404, "no_service")
        elif slack.answers and slack.answers[0] == HANG:
            slack.answers.pop(0)
            slack.stopped.wait()
        elif slack.answers:
            self._say(*slack.answers.pop(0))
        elif self.headers["Content-Type"] != "application/json" or not _fits(payload):
            self._say(400, "invalid_blocks")
        else:
            slack.received.append(payload)
            self._say(200, "ok")

    def _say(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


class SlackServer(ThreadingTCPServer):
    """Gives `answers` first. Its port is held from the start, and refuses connections until `start`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.server_bind()
        self.url = f"http://127.0.0.1:{self.server_address[1]}{PATH}"
        self.received, self.answers, self.requests = [], [], 0
        self.stopped, self._started = Event(), False

    def start(self):
        self.server_activate()
        self._started = True
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.stopped.set()
        if self._started:
            self.shutdown()
        self.server_close()

    @property
    def subjects(self):
        return [payload["text"] for payload in self.received]

    @property
    def texts(self):
        return ["\n".join(unescape(block["text"]["text"]) for block in each["blocks"]) for each in self.received]

    @property
    def live_parts(self):
        """What Slack would make a link or a mention of."""
        texts = [(True, payload["text"]) for payload in self.received]
        texts += [(b["text"]["type"] == "mrkdwn", b["text"]["text"]) for each in self.received for b in each["blocks"]]
        marked, bare = r"<[^>]*>", r"<[^>]*>|https?://\S+|@\w+|#\w+"
        return [part for parsed, text in texts for part in re.findall(bare if parsed else marked, text)]
