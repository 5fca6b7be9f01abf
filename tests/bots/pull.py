"""A pull request's comments, written one after the other."""

from datetime import UTC, datetime, timedelta

from postmortems.bots.comments import Comment, CommentKind
from postmortems.bots.reading import read_reviews

RABBIT, CURSOR, CODEX = "coderabbitai[bot]", "cursor[bot]", "chatgpt-codex-connector[bot]"
COPILOT, GREPTILE, CLAUDE = "copilot-pull-request-reviewer[bot]", "greptile-apps[bot]", "claude[bot]"
GEMINI, QODO, SOURCERY = "gemini-code-assist[bot]", "qodo-code-review[bot]", "sourcery-ai[bot]"
FIRST, SECOND = "a" * 40, "b" * 40


class Pull:
    def __init__(self):
        self.comments = []
        self.now = datetime(2026, 3, 2, tzinfo=UTC)
        self.commit = FIRST

    def push(self):
        self.now += timedelta(hours=1)
        self.commit = SECOND
        return self

    def add(self, kind, login, body, **given):
        number = len(self.comments) + 1
        self.now += timedelta(seconds=1)
        fields = {"id": number, "is_bot": True, "url": f"https://github.example/c/{number}", "created_at": self.now}
        self.comments.append(Comment(kind=kind, login=login, body=body, **(fields | given)))
        return self

    def inline(self, login, body, line=12, path="shop/tax.py", **given):
        return self.add(CommentKind.INLINE, login, body, commit=self.commit, path=path, last_line=line, **given)

    def review(self, login, body="", **given):
        return self.add(CommentKind.REVIEW, login, body, commit=self.commit, **given)

    def say(self, login, body, **given):
        return self.add(CommentKind.ISSUE, login, body, **given)

    def reviews(self, capped=False):
        return read_reviews(self.comments, capped=capped)

    def outcomes(self, capped=False):
        return [(review.lane, review.answer, len(review.findings)) for review in self.reviews(capped)]

    def findings(self):
        return [finding for review in self.reviews() for finding in review.findings]


def fold(title, inside):
    return f"<details>\n<summary>{title}</summary>\n\n{inside}\n\n</details>\n"


def quoted(text):
    return "".join(f"> {line}\n" for line in text.splitlines())


def rabbit_notice(kind):
    return f"<!-- This is an auto-generated comment: {kind} by coderabbit.ai -->\n"
