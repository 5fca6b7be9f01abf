"""Keep which pull requests were reverted, as the descriptions of merged pull requests say."""

from collections.abc import Mapping

from .assembly import assemble
from .models import IngestSettings, Revert, StoredRun
from .parsing.tree import printable
from .signals import Cause
from .sources.revert_text import PullDescription, reverted_in
from .transactions import write_transaction


def note_reverts(repo: str, pulls: Mapping[int, PullDescription]) -> None:
    """Store what these pull requests, by number, say now, and mark or unmark the runs that they name.

    Anybody can open a pull request, so only a merged one counts, and only for its own repository.
    """
    merged = {number: pull for number, pull in pulls.items() if pull.merged_at and pull.has_body}
    if not merged:
        return
    with write_transaction() as ingest_settings:
        standing = Revert.objects.filter(repo=repo, number__in=merged, withdrawn=False)
        before = set(standing.values_list("number", "target"))
        now = set()
        for number, pull in merged.items():
            for target in _targets(repo, pull, ingest_settings) - {number}:
                now.add((number, target))
                Revert.objects.update_or_create(repo=repo, number=number, target=target, defaults=_details(pull))
        for number, target in before - now:
            standing.filter(number=number, target=target).update(withdrawn=True)

        changed = {target for _, target in before ^ now}
        runs = StoredRun.objects.filter(repo=ingest_settings.current_name(repo), pr__in=changed)
        assemble(set(runs.values_list("pk", flat=True)), ingest_settings, Cause.DOCUMENTS)


def _targets(repo: str, pull: PullDescription, ingest_settings: IngestSettings) -> set[int]:
    targets = set()
    for named in reverted_in(pull.body or "", repo):
        if ingest_settings.current_name(named.repo) == ingest_settings.current_name(repo):
            targets.add(named.number)
    return targets


def _details(pull: PullDescription) -> dict[str, object]:
    url = pull.url or ""
    if len(url) > Revert.LONGEST_URL or not url.isprintable() or not url.startswith(("https://", "http://")):
        url = ""
    title = printable(pull.title or "")[: Revert.LONGEST_TITLE]
    return {"title": title, "url": url, "merged_at": pull.merged_at, "withdrawn": False}
