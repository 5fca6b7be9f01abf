"""What a database that another version of Dialboard wrote needs, besides its migrations."""

from django.db.migrations.executor import MigrationExecutor

from postmortems.models import Document, IngestSettings
from postmortems.rebuild import request_rebuild
from postmortems.transactions import write_transaction
from postmortems.versions import derived_version

from .profiles.models import Judged
from .rules.compliance import ComplianceStatus


def is_from_a_later_version(executor: MigrationExecutor) -> bool:
    """Return whether the database has had a migration, of one of our apps, that this version doesn't know."""
    loader = executor.loader
    unknown_migrations = loader.applied_migrations.keys() - loader.disk_migrations.keys()
    return any(app in loader.migrated_apps for app, _ in unknown_migrations)


def derive_again_if_outdated() -> None:
    """Make a rebuild due if other code derived the runs and tallies. The worker's next tick begins it."""
    outdated = IngestSettings.objects.exclude(derived_version=derived_version())
    # The first look takes no lock, so that a command which only reads needn't wait for writers.
    if not outdated.exists():
        return
    with write_transaction():
        if outdated.update(derived_version=derived_version()) and Document.objects.exists():
            _silence_history()
            request_rebuild()


def _silence_history() -> None:
    """Make the stored documents history, so that what the new code finds in them raises no alert.

    A run that was already a floor breach is left as news, since its alert may have yet to go out.
    """
    breaches = Judged.objects.filter(status=ComplianceStatus.BREACH).values("run_id")
    to_be_read_again = Document.objects.filter(state__in=(Document.State.READ, Document.State.UNREADABLE))
    to_be_read_again.filter(backfill=False).exclude(run_id__in=breaches).update(backfill=True)
