"""Which pull requests a description says that it reverts, in the words that GitHub's Revert button writes."""

import re
from dataclasses import dataclass

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from postmortems.bots.markup import lines_of, plain

MOST_REVERTED = 20

_REPO = r"[\w.-]{1,100}+/[\w.-]{1,100}+"
_PULL = rf"(?:(?P<repo>{_REPO})?#|https?://[^/ ]{{1,200}}+/(?P<linked_repo>{_REPO})/pull/)(?P<number>\d{{1,9}}+)\b"
_NEXT_PULL = re.compile(rf"[ ,:&]*+(?:and )?{_PULL}", re.IGNORECASE)
# Only where a sentence states it, so not in "partially reverts" or "un-reverts".
_REVERTS = re.compile(r"(?:^|[^\w ] |[(*_]|\b(?:this|it|PR|request|change|also|and) )reverts\b", re.IGNORECASE)


class PullDescription(BaseModel):
    """What GitHub gives of a pull request, in a list or alone, that tells whether it is a revert."""

    model_config = ConfigDict(validate_by_name=True)

    title: str | None = None
    body: str | None = None
    url: str | None = Field(None, alias="html_url")
    merged_at: AwareDatetime | None = None

    @property
    def has_body(self) -> bool:
        """Whether GitHub gave the body at all. An empty one is null."""
        return "body" in self.model_fields_set


@dataclass(frozen=True)
class NamedPull:
    repo: str
    number: int


def reverted_in(body: str, own_repo: str) -> list[NamedPull]:
    """Return the pull requests that follow the word "Reverts", but not in code, a quotation or a fold.

    A dependency's release notes, which can have the same words, stand in a fold.
    """
    if "reverts" not in body.lower():
        return []
    named = []
    for line in lines_of(body):
        if not line.is_visible or line.depth:
            continue
        text = plain(line.own_words)
        for word in _REVERTS.finditer(text):
            position = word.end()
            while pull := _NEXT_PULL.match(text, position):
                repo = pull["repo"] or pull["linked_repo"] or own_repo
                named.append(NamedPull(repo.lower(), int(pull["number"])))
                position = pull.end()
    return list(dict.fromkeys(named))[:MOST_REVERTED]
