"""The lead's word on the bots' findings goes with a backup."""

from tests.postmortems.bot_documents import LOCK, document, finding, review

RUN = "from postmortems.models import StoredRun; run = StoredRun.objects.get(); "
DECIDE = "from postmortems.match_decisions import decide_matches as decide; decide({run.pk: %r}, by='lead')"
SHOW = "print(*[f'{name} {defect.match}' for name, defect in run.run.defects.items()], sep=', ')"


def test_decisions_survive_a_backup_into_the_other_database_and_a_reparse(install, database, tmp_path):
    source, target = install(database), install("sqlite" if database == "postgres" else "postgres")
    path = tmp_path / "bots.json"
    path.write_bytes(document(review("bugbot", finding("a")), review("copilot", finding("b"), finding("c", LOCK))))
    source.run("ingest", path)
    source.python(RUN + DECIDE % [("a", "b", False), ("a", "c", True)])

    target.run("restore", source.run("backup"))
    target.run("reparse")

    assert target.python(RUN + SHOW) == "bot-a confirmed, bot-b None"
