import random

import pytest

from dialboard.intake import feeds
from postmortems.models import Document
from tests.sweeps.acts import postmortem, sweep, work
from tests.sweeps.github import refusal

TEXTS = [postmortem(pr, qa_findings=count) for pr in (1, 2) for count in (0, 1, 2)]


@pytest.mark.parametrize("seed", range(4))
def test_what_counts_is_what_members_say_now_however_the_sweeps_fell(github, feed, seed):
    pick, github.page_size = random.Random(seed).choice, 3
    github.pull(1), github.pull(2)
    github.comment("First.")
    for _ in range(60):
        text = pick([*TEXTS, "Thanks."])
        match pick(["comment", "stranger", "edit", "edit", "step", "step", "fail"]):
            case "comment" | "stranger" as who:
                getattr(github, who)(text)
            case "edit":
                github.edit(pick(github.comments), text)
            case act:
                github.mishaps.extend([refusal(502, "Bad gateway")] * (act == "fail"))
                feeds.sweep_soon(feed, from_the_start=pick([True, False, False, False]))
                work(pick([1, 2]))
    sweep(feed)
    sweep(feed)
    said = {
        who: {each["body"] for each in github.comments if each["author_association"] == who} & set(TEXTS)
        for who in ("MEMBER", "NONE")
    }
    stored = {
        state: {bytes(each.body).decode() for each in Document.objects.filter(state=state)}
        for state in ("read", "held")
    }
    assert stored == {"read": said["MEMBER"], "held": said["NONE"] - said["MEMBER"]}
