"""What the tallies hold, unpacked, for comparing one state of them with another."""

from datetime import timedelta

from dialboard.tallies.models import DailyTally, Tally
from dialboard.tallies.packing import unpack


def stored_tallies():
    """Each weekly sum under its repository, week, zone, change type and measure, and each daily sum under its day."""
    found = {}
    for row in Tally.objects.all():
        for text, (total, runs) in unpack(row.sums).items():
            found[row.repo, row.monday, row.zone, row.change_type, text] = (total, runs)
    for row in DailyTally.objects.all():
        for text, totals in unpack(row.sums).items():
            for offset, total in totals.items():
                found[row.first_day + timedelta(int(offset)), row.zone, row.change_type, text] = total
    return found
