"""A study may call a lane anything. Runs have one spelling for each."""

from postmortems.parsing import values


def name_in_runs(lane: str) -> str | None:
    """Return a study's lane as runs spell it, such as gemini-pro for “Gemini Pro”, or None if no run could."""
    try:
        return values.label(lane)
    except ValueError:
        return None
