"""One repository behind GitHub's REST API, under the prefix that Enterprise Server uses."""

import re
from datetime import UTC, datetime, timedelta
from hashlib import sha1
from itertools import count
from time import time
from urllib.parse import urlencode

from tests.sweeps.standin import Answer, StandIn

TOKEN = "stand-in-github-7c1e94d2"
PREFIX = "/api/v3"
START = datetime(2026, 7, 21, 9, tzinfo=UTC)
MOST_FILES, MOST_COMMITS = 3000, 250


def account(login, kind=None):
    """A user as GitHub gives one. Copilot's inline comments come from a bot whose login has no `[bot]`."""
    is_bot = login and (login.endswith("[bot]") or login == "Copilot")
    return login and {"login": login, "type": kind or ("Bot" if is_bot else "User")}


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
        self.comments, self.inline_comments, self.issues, self.pulls = [], [], [], {}
        self.budget, self.remaining, self.reset = 5000, 5000, int(time()) + 3000

    def tick(self):
        self.now += self.pace
        return f"{self.now:%Y-%m-%dT%H:%M:%SZ}"

    def _entry(self, body, thread, by, association):
        at = self.tick()
        return {
            "id": next(self._ids),
            "body": body,
            "user": account(by),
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
        """A review has no time of its last edit, and no edit moves that of the pull request."""
        entry["body"] = body.strip()
        if "updated_at" in entry:
            entry["updated_at"] = self.tick()

    def pull(self, number, paths=("src/cart.py",)):
        self.pulls[number] = Pull(self, number, paths)
        return self.pulls[number]

    def answer(self, asked):
        if time() >= self.reset:
            self.remaining, self.reset = self.budget, int(time()) + 3600
        if self.remaining == 0:
            return primary_limit(self.reset - int(time()))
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
            case ["pulls"]:
                state = asked.query.get("state", "open")
                found = [pull.listed() for pull in self.pulls.values() if state in ("all", pull.state)]
                return self._page(route[2], asked.query, _listed(found, asked.query | {"since": ""}))
            case ["pulls", "comments"]:
                return self._page(route[2], asked.query, _listed(self.inline_comments, asked.query))
            case ["pulls", number, "reviews"]:
                return self._page(route[2], asked.query, self.pulls[int(number)].reviews)
            case ["pulls" | "issues" as kind, number, "comments"]:
                comments = self.inline_comments if kind == "pulls" else self.comments
                found = [each for each in comments if f"/pull/{number}#" in each["html_url"]]
                return self._page(route[2], asked.query, found)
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
    def __init__(self, github, number, paths):
        self.github, self.number, self.files = github, number, [{"filename": path} for path in paths]
        self.state, self.merged_at, self.labels, self.events, self.commits = "open", None, [], [], []
        self.more, self.reviews, self.body, self.closed_at = {}, [], None, None
        self.created_at = self.commit().updated_at

    @property
    def sha(self):
        return sha1(f"{self.number}/{len(self.commits)}".encode()).hexdigest()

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
        self.closed_at = self.updated_at
        return self

    def merge(self):
        self.merged_at = self.close().updated_at
        return self

    def say(self, by, body):
        """A comment in the conversation."""
        entry = self.github.comment(body, f"pull/{self.number}", by, "NONE")
        self.updated_at = entry["updated_at"]
        return entry

    def review(self, by, body="", state="COMMENTED"):
        entry = self.github._entry(body, f"pull/{self.number}", by, "NONE")
        entry["html_url"] += f"#pullrequestreview-{entry['id']}"
        entry |= {"state": state, "commit_id": self.sha}
        del entry["updated_at"]
        at = entry.pop("created_at")
        if state != "PENDING":
            entry["submitted_at"] = self.updated_at = at
        self.reviews.append(entry)
        return entry

    def inline(self, by, body, path="src/cart.py", line=10, review=None, **more):
        """A comment on the diff. With no review to come with, it makes an empty one, as a reply does."""
        review = review or self.review(by)
        entry = self.github._entry(body, f"pull/{self.number}", by, "NONE")
        entry["html_url"] += f"#discussion_r{entry['id']}"
        entry |= {
            "pull_request_review_id": review["id"],
            "pull_request_url": f"{self.github.url}{PREFIX}/repos/{self.github.name}/pulls/{self.number}",
            "path": path,
            "commit_id": self.sha,
            "original_commit_id": self.sha,
            "line": line,
            "original_line": line,
            "start_line": None,
            "original_start_line": None,
        }
        self.github.inline_comments.append(entry := entry | more)
        self.updated_at = entry["updated_at"]
        return entry

    def listed(self):
        """As the list of pull requests gives it: with no size, and no counts of comments."""
        repo = {"full_name": self.github.name}
        names = ("number", "body", "state", "labels", "created_at", "updated_at", "closed_at", "merged_at")
        made = {
            "id": self.number,
            "title": f"Change {self.number}",
            "html_url": f"{self.github.url}/{self.github.name}/pull/{self.number}",
            "head": {"ref": f"change-{self.number}", "sha": self.sha, "repo": repo},
            "base": {"ref": "main", "repo": repo},
        }
        return {name: getattr(self, name) for name in names} | made | self.more

    def summary(self):
        size = {"commits": len(self.commits), "additions": 30, "deletions": 4, "changed_files": len(self.files)}
        stated = {name: getattr(self, name) for name in ("state", "merged_at", "updated_at", "labels", "body")}
        return stated | size | {"merged": bool(self.merged_at)} | self.more
