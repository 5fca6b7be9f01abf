"""Linear's `comments` query. It gives only the fields that are asked for, and refuses any that it lacks.

A comment's body is what the editor made of it.
"""

import json
import re
from datetime import datetime, timedelta
from time import time
from uuid import uuid4

from tests.sweeps.github import START
from tests.sweeps.linear_editor import through_the_editor
from tests.sweeps.standin import Answer, StandIn

KEY = "stand-in-linear-51b0aa3f"


def error(code, message="No.", status=400, **headers):
    return Answer({"errors": [{"message": message, "extensions": {"code": code}}]}, status, headers)


def limit(seconds, spent="requests"):
    headers = {}
    for budget in ("requests", "complexity"):
        headers[f"x-ratelimit-{budget}-remaining"] = 0 if budget == spent else 900
        headers[f"x-ratelimit-{budget}-reset"] = int((time() + (seconds if budget == spent else 3000)) * 1000)
    return error("RATELIMITED", "Rate limit exceeded", **headers)


class Linear(StandIn):
    def __init__(self):
        super().__init__()
        self.now, self.page_size, self.comments = START, 250, []
        self.line_break = "\n"

    def tick(self):
        self.now += timedelta(minutes=10)
        return f"{self.now:%Y-%m-%dT%H:%M:%S}.000Z"

    def comment(self, body, on="ENG-40", by="ada@acme.test", bot=None, outsider=False, app=None):
        at = self.tick()
        entry = {
            "id": str(uuid4()),
            "body": through_the_editor(body, self.line_break),
            "url": f"{self.url}/acme/issue/{on}",
            "createdAt": at,
            "updatedAt": at,
            "user": _user(by, app),
            "botActor": bot and {"name": bot},
            "externalUser": {"id": str(uuid4())} if outsider else None,
            "issue": on and {"identifier": on, "team": {"key": on.split("-")[0]}},
        }
        self.comments.append(entry)
        return entry

    def edit(self, entry, body):
        entry.update(body=through_the_editor(body, self.line_break), updatedAt=self.tick())

    def answer(self, asked):
        if asked.headers["Authorization"] != KEY:
            return error("AUTHENTICATION_ERROR", "Authentication required, not authenticated", 401)
        sent = json.loads(asked.body)
        variables, size = sent["variables"], min(int(re.search(r"first: (\d+)", sent["query"])[1]), self.page_size)
        newest_first = self.comments[::-1]
        ids = [None, *(each["id"] for each in newest_first)]
        try:
            ahead = newest_first[ids.index(variables.get("after")) :]
            found = [each for each in ahead if _passes(each, variables.get("filter") or {})]
            info = {"hasNextPage": len(found) > size, "endCursor": found[:size][-1]["id"] if found else None}
            words = iter(re.findall(r"\w+|[{}]", re.sub(r"\(.*?\)", "", sent["query"]).partition("{")[2]))
            data = _select({"comments": {"nodes": found[:size], "pageInfo": info}}, _selection(words))
        except (KeyError, ValueError) as fault:
            return error("GRAPHQL_VALIDATION_FAILED", str(fault))
        return Answer({"data": data})


def _user(email, app):
    if app:
        return {"email": f"{uuid4()}@oauthapp.linear.app", "name": app, "app": True}
    return email and {"email": email, "name": email.partition("@")[0].title(), "app": False}


def _passes(value, wanted):
    if "eq" in wanted:
        return value == wanted["eq"]
    if "gte" in wanted:
        return datetime.fromisoformat(value) >= datetime.fromisoformat(wanted["gte"])
    return value is not None and all(_passes(value[name], inner) for name, inner in wanted.items())


def _selection(words):
    fields = {}
    while (word := next(words)) != "}":
        if word == "{":
            fields[list(fields)[-1]] = _selection(words)
        else:
            fields[word] = None
    return fields


def _select(value, fields):
    if isinstance(value, list):
        return [_select(each, fields) for each in value]
    return {name: _select(value[name], inner) for name, inner in fields.items()} if value and fields else value
