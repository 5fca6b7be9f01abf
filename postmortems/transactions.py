"""The transaction in which every writer of documents, runs, the table or studies does its work."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from . import queries
from .models import IngestSettings


@contextmanager
def write_transaction() -> Iterator[IngestSettings]:
    """Open a transaction, wait until no other writer has one, and give the ingest settings as they stand then.

    It also works as a decorator. The lock is the one row of ingest settings, which is held until the commit.
    """
    with transaction.atomic():
        ingest_settings = queries.locked_settings()
        if ingest_settings is None:
            ingest_settings, _ = IngestSettings.objects.select_for_update().get_or_create(pk=1)
        yield ingest_settings
