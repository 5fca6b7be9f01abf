"""What a database that another version of Dialboard wrote needs, besides its migrations."""

from django.db.migrations.executor import MigrationExecutor


def is_from_a_later_version(executor: MigrationExecutor) -> bool:
    """Return whether the database has had a migration, of one of our apps, that this version doesn't know."""
    loader = executor.loader
    unknown_migrations = loader.applied_migrations.keys() - loader.disk_migrations.keys()
    return any(app in loader.migrated_apps for app, _ in unknown_migrations)
