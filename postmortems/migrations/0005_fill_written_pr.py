from django.db import migrations


class Migration(migrations.Migration):
    """Nothing has been moved yet, so each pull request is the one that was written."""

    dependencies = [("postmortems", "0004_moves_and_derived_version")]

    operations = [
        migrations.RunSQL("UPDATE postmortems_document SET written_pr = pr", migrations.RunSQL.noop),
        migrations.RunSQL("UPDATE postmortems_decision SET written_pr = pr", migrations.RunSQL.noop),
    ]
