"""Small documents, and the shortest way from them to a run."""

from pathlib import Path

from postmortems.parsing import merge, read_document

SAMPLES = Path(__file__).parents[2] / "records"


def sample(number):
    return next(path for path in SAMPLES.glob(f"{number:02}-*") if path.suffix != ".json").read_text("utf-8")


def postmortem(block, after="", kind="postmortem"):
    """The block starts on line 8."""
    return f"---\ntype: {kind}\npr: 7\n---\n\n## Dial record\n```yaml\n{block}\n```\n\n{after}\n"


def wrap_up(block):
    return postmortem(block, kind="wrap-up-report")


def measurement(block):
    return postmortem(block, kind="measurement")


def read(document, repo="acme/shop"):
    return read_document(document.encode() if isinstance(document, str) else document, repo)


def merged(*documents, primary="codex", corrections=None):
    records = [read(document) for document in documents]
    return merge(records[0].address, records, primary, corrections)


def run_of(*documents, **options):
    return merged(*documents, **options).run


def block_run(block, **options):
    return run_of(postmortem(block), **options)


def table_run(*rows):
    cells = "".join(f"| {row} |\n" for row in rows)
    return run_of(f"# Postmortem — 9\n\n## Dial record\n\n| Dial | Value |\n|---|---|\n{cells}")


def at(run, path):
    """A value of the run's JSON by dotted path."""
    value = run.model_dump(mode="json")
    for step in path.split("."):
        value = value[int(step) if isinstance(value, list) else step]
    return value
