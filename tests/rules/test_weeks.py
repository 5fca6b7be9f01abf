from datetime import date

import pytest

from dialboard.rules.weeks import Week


@pytest.mark.parametrize(
    ("day", "name"),
    [
        (date(2026, 7, 20), "2026-W30"),
        (date(2026, 7, 26), "2026-W30"),
        (date(2025, 12, 29), "2026-W01"),
        (date(2027, 1, 3), "2026-W53"),
        (date(2027, 1, 4), "2027-W01"),
    ],
)
def test_a_day_belongs_to_its_iso_week(day, name):
    week = Week.of(day)
    assert (str(week), Week.parse(name)) == (name, week)
    assert week.monday <= day <= week.sunday
    assert (week.monday.isoweekday(), week.sunday.isoweekday()) == (1, 7)


@pytest.mark.parametrize("text", ["2026-w05", "2026W05", " 2026-W5 "])
def test_a_week_is_read_loosely(text):
    assert str(Week.parse(text)) == "2026-W05"


@pytest.mark.parametrize("text", ["2025-W53", "2026-W54", "2026-W00"])
def test_a_week_that_the_year_lacks_is_refused(text):
    with pytest.raises(ValueError, match="has no week"):
        Week.parse(text)


@pytest.mark.parametrize("text", ["", "2026-30", "2026-W30-1", "9999-W52", "2026-W٣٠"])
def test_other_text_is_told_the_form(text):
    with pytest.raises(ValueError, match="2026-W30"):
        Week.parse(text)


def test_weeks_count_across_a_years_end():
    first, last = Week.parse("2026-W52"), Week.parse("2027-W01")
    assert [str(week) for week in first.through(last)] == ["2026-W52", "2026-W53", "2027-W01"]
    assert (last + -2, last.through(first)) == (first, [])
