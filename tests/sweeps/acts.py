"""What the scheduler does, and what a sweep leaves behind."""

from dialboard.intake import feeds, sweeping
from dialboard.intake.models import Feed
from postmortems.models import Document, StoredRun
from tests.support import block


def postmortem(pr=1, **keys):
    """As an agent comments it: with no repository and no date."""
    dials = block(pr, **{"repo": None, "finished_at": None} | keys)
    return f"# Postmortem\n\n## Dial record\n\n```yaml\n{dials}```"


def parts(text, total=2, path="postmortem.md"):
    lines = text.split("\n")
    cuts = [len(lines) * number // total for number in range(total + 1)]
    return [
        f'<!-- ORCHESTRA-ARTIFACT path="{path}" part={number}/{total} -->\n' + "\n".join(lines[start:end])
        for number, start, end in zip(range(1, total + 1), cuts, cuts[1:], strict=False)
    ]


def work(steps=500):
    """What is due now. Returns how many steps that took."""
    for taken in range(steps):
        if not (feed := sweeping.claim()):
            return taken
        sweeping.step(feed)
        sweeping.release(feed)
    assert steps < 500, "the sweep never ends"
    return steps


def sweep(feed, from_the_start=False):
    feeds.sweep_soon(feed, from_the_start)
    work()
    return Feed.objects.get(pk=feed.pk)


def found():
    """Each run's QA findings, by its pull request or else its key."""
    return {stored.pr or stored.key: stored.run.qa_findings for stored in StoredRun.objects.all()}


def states():
    return sorted(Document.objects.values_list("state", flat=True))
