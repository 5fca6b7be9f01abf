"""One repository behind GitHub's REST API, under the prefix that Enterprise Server uses."""

import re
from datetime import UTC, datetime, timedelta
from itertools import count
from time import time
from urllib.parse import urlencode

from tests.sweeps.standin import Answer, StandIn

TOKEN = "stand-in-github-7c1e94d2"
PREFIX = "/api/v3"
START = datetime(2026, 7, 21, 9, tzinfo=UTC)
MOST_FILES, MOST_COMMITS = 3000, 250


def refusal(status, message, **headers):
    headers = {"x-ratelimit-remaining": 4000, "x-ratelimit-reset": int(time()) + 3000} | headers
    return Answer({"message": message}, status, headers)


def primary_limit(seconds, status=403):
    headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time()) + seconds}
    return refusal(status, "API rate limit exceeded for user ID 1.", **headers)


def secondary_limit(seconds=None, status=403):
    return refusal(status, "You have exceeded a secondary rate limit.", **({"retry-after": seconds} if seconds else {}))


class GitHub(StandIn):
    """Everything that is written happens `pace` after the last thing."""

    def __init__(self):
        super().__init__()
        self.name, self.old_names, self.page_size = "acme/shop", [], 100
        self.now, self.pace, self._ids = START, timedelta(minutes=10), count(995)
        self.comments, self.issues, self.pulls = [], [], {}
        self.budget, self.remaining, self.reset = 5000, 5000, int(time()) + 3000

    def tick(self):
        self.now += self.pace
        return f"{self.now:%Y-%m-%dT%H:%M:%SZ}"

    def _entry(self, body, thread, by, association):
        at = self.tick()
        return {
            "id": next(self._ids),
            "body": body,
            "user": by and {"login": by},
            "author_association": association,
            "html_url": f"{self.url}/{self.name}/{thread}",
            "created_at": at,
            "updated_at": at,
        }

    def comment(self, body, on="pull/1", by="ada", association="MEMBER"):
        self.comments.append(entry := self._entry(body.strip(), on, by, association))
        entry["html_url"] += f"#issuecomment-{entry['id']}"
        return entry

    def stranger(self, body, on="pull/1", by="Mallory"):
        return self.comment(body, on, by, "NONE")

    def issue(self, number, body, title="A title", labels=("postmortem",), state="closed"):
        more = {"title": title, "labels": [{"name": name} for name in labels], "state": state}
        self.issues.append(entry := self._entry(body, f"issues/{number}", "ada", "OWNER") | more)
        return entry

    def edit(self, entry, body):
        entry.update(body=body.strip(), updated_at=self.tick())

    def pull(self, number, paths=("src/cart.py",)):
        self.pulls[number] = Pull(self, paths)
        return self.pulls[number]

    def answer(self, asked):
        if time() >= self.reset:
            self.remaining, self.reset = self.budget, int(time()) + 3600
        self.remaining -= 1
        answer = self._route(asked)
        answer.headers |= {
            "x-ratelimit-limit": self.budget,
            "x-ratelimit-remaining": self.remaining,
            "x-ratelimit-reset": self.reset,
        }
        return answer

    def _route(self, asked):
        if asked.headers["Authorization"] not in (None, f"Bearer {TOKEN}"):
            return refusal(401, "Bad credentials")
        route = re.fullmatch(rf"{PREFIX}/(?:repos/([^/]+/[^/]+)|repositories/7)/(.+)", asked.path)
        if route and route[1] in self.old_names:
            moved = f"{self.url}{PREFIX}/repositories/7/{route[2]}?{urlencode(asked.query)}"
            return Answer({"message": "Moved Permanently"}, 301, {"Location": moved})
        match route[2].split("/") if route and route[1] in (None, self.name) else None:
            case ["issues", "comments"]:
                return self._page(route[2], asked.query, _listed(self.comments, asked.query))
            case ["issues"]:
                label, state = asked.query.get("labels"), asked.query.get("state", "open")
                found = [each for each in self.issues if state in ("all", each["state"])]
                found = [each for each in found if not label or {"name": label} in each["labels"]]
                return self._page(route[2], asked.query, _listed(found, asked.query))
            case ["pulls", number] if int(number) in self.pulls:
                return Answer(self.pulls[int(number)].summary())
            case ["pulls", number, "files" | "commits" as name] | ["issues", number, "events" as name]:
                most = {"files": MOST_FILES, "commits": MOST_COMMITS}.get(name)
                return self._page(route[2], asked.query, getattr(self.pulls[int(number)], name)[:most])
        return refusal(404, "Not Found")

    def _page(self, rest, query, found):
        size, page = min(int(query.get("per_page", 30)), self.page_size), int(query.get("page", 1))
        following = f"{self.url}{PREFIX}/repositories/7/{rest}?{urlencode(query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(found) > page * size else {}
        return Answer(found[(page - 1) * size : page * size], headers=link)


def _listed(entries, query):
    time_key = f"{query.get('sort', 'created')}_at"
    recent = [entry for entry in entries if entry["updated_at"] >= query.get("since", "")]
    return sorted(recent, key=lambda entry: (entry[time_key], entry["id"]), reverse=query.get("direction") != "asc")


class Pull:
    def __init__(self, github, paths):
        self.github, self.files = github, [{"filename": path} for path in paths]
        self.state, self.merged_at, self.labels, self.events, self.commits = "open", None, [], [], []
        self.more = {}
        self.commit()

    def _touch(self):
        self.updated_at = self.github.tick()
        return self.updated_at

    def commit(self, parents=1):
        signed = {"date": self._touch()}
        self.commits.append({"commit": {"author": signed, "committer": signed}, "parents": [{}] * parents})
        return self

    def rebase(self):
        for each in self.commits:
            each["commit"]["committer"] = {"date": self._touch()}
        return self

    def label(self, name="awaiting-human-review"):
        self.labels.append({"name": name})
        self.events.append({"event": "labeled", "label": {"name": name}, "created_at": self._touch()})
        return self

    def close(self):
        self.state = "closed"
        self.events.append({"event": "closed", "created_at": self._touch()})
        return self

    def merge(self):
        self.merged_at = self.close().updated_at
        return self

    def summary(self):
        size = {"commits": len(self.commits), "additions": 30, "deletions": 4, "changed_files": len(self.files)}
        stated = {name: getattr(self, name) for name in ("state", "merged_at", "updated_at", "labels")}
        return stated | size | {"merged": bool(self.merged_at)} | self.more
