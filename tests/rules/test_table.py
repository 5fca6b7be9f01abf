import pytest

from dialboard.rules.attribution import DEFAULT_LANES, DEFAULT_ROLES, Attribution
from dialboard.rules.dials import RunFacts
from dialboard.rules.recent_settings import used_by
from dialboard.rules.table import read_profile, starter
from tests.support import block, run_of


def ran(qa_pass, *surfaces):
    run = run_of(block(verifiers={"qa_pass": qa_pass}))
    return RunFacts(run, "codex", Attribution(DEFAULT_ROLES, DEFAULT_LANES), frozenset(surfaces))


def test_a_profile_is_read_however_it_is_written():
    written = ["zone-2", "Zone 2", "2", "zone_2 / Multi Phase"]
    assert list(map(read_profile, written)) == ["zone-2"] * 3 + ["zone-2/multi-phase"]


@pytest.mark.parametrize("text", ["", "zone-4", "zone-2/", "docs", "zone-2/" + "x" * 61])
def test_anything_else_is_no_profile(text):
    with pytest.raises(ValueError, match=r"^a (profile|name)"):
        read_profile(text)


def test_runs_used_their_commonest_setting_and_the_higher_in_a_tie():
    assert used_by([ran("ran"), ran("trimmed"), ran("trimmed")], starter())["qa_pass"] == "trimmed"
    assert used_by([ran("trimmed"), ran("ran")], starter())["qa_pass"] == "full"


def test_what_a_floor_forced_is_no_habit_of_the_row():
    assert used_by([ran("ran", "auth"), ran("ran", "auth"), ran("trimmed")], starter())["qa_pass"] == "trimmed"
