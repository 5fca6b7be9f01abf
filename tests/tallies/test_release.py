"""What the release counted is in the packed tallies at once, before its runs are derived again."""

from dialboard.rules.measure_keys import read_measure
from dialboard.tallies.models import Contribution, DailyTally, Tally
from dialboard.tallies.packing import unpack
from dialboard.tallies.scope import Scope
from dialboard.tallies.updates import earlier_counts, update_tallies
from postmortems.models import StoredRun
from postmortems.signals import Change
from tests import releases


def test_the_report_has_the_figures_that_the_release_gave(release):
    path = "/api/v1/reports/2026-W30/"
    then = releases.answers()[f"GET {path}"]
    now = release.get(path).json()
    for name in "runs", "judgments", "acceptance", "conduct":
        assert now[name] == then[name]
    lanes = [
        [(row["loop"], row["stage"], row["lane"], row["findings"]) for row in each["lanes"]] for each in (then, now)
    ]
    assert lanes[0] == lanes[1] != []


def test_every_measure_is_known_and_finds_its_runs_once_they_are_counted_again(upgraded_release):
    texts = {text for packed in Contribution.objects.values_list("packed", flat=True) for text in unpack(packed)}
    assert [text for text in texts if str(read_measure(text)) != text] == []
    for measure, its_sum in Scope().totals().sums.items():
        assert Scope().runs(measure).count() == its_sum.runs, measure


def test_taking_every_run_out_leaves_nothing(release):
    changes = [Change(stored.pk, stored, None) for stored in StoredRun.objects.all()]
    assert Tally.objects.exists()
    assert DailyTally.objects.exists()
    update_tallies(changes, earlier_counts(changes), {})
    assert (Tally.objects.count(), DailyTally.objects.count()) == (0, 0)
