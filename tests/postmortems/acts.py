"""What the lead does to a run, and what is stored afterwards."""

from postmortems.corrections import read_correction
from postmortems.decisions import decide
from postmortems.models import Decision, Document, StoredRun


def act(run_id, action, **details):
    """The run afterwards, if there is one."""
    run_id = decide(run_id, action, by="ada", reason="checked the log", **details)
    return StoredRun.objects.filter(pk=run_id).first()


def correct(run_id, path, text):
    return act(run_id, Decision.Action.CORRECT, path=path, value=read_correction(path, text))


def keys():
    return sorted(StoredRun.objects.values_list("key", flat=True))


def texts_kept():
    return [bytes(d.body) or d.reading or d.cause for d in Document.objects.all() if d.body or d.reading or d.cause]
