"""Dials, cells and exceptions in words. Each dial says its own label, and the words for its settings."""

from datetime import date

from dialboard.rules.dials import ZONE, Settings, Value, dial, in_order
from dialboard.rules.names import in_sentence
from dialboard.rules.table import Exemption

from . import words


def label(name: str) -> str:
    """Name a dial, or the zone: "QA pass"."""
    return "Zone" if name == ZONE else dial(name).label


def setting(name: str, value: Value | None) -> str:
    return str(value) if name == ZONE else dial(name).word(value)


def cell(profile: str, name: str) -> str:
    """Name a cell for the middle of a sentence: "plan passes in zone-2"."""
    return f"{in_sentence(label(name))} in {profile}"


def settings(by_name: Settings) -> str:
    """List settings: "plan lanes single, QA pass full"."""
    written = []
    for named in in_order(by_name):
        written.append(f"{in_sentence(named.label)} {named.word(by_name[named.name])}")
    return ", ".join(written)


def moved(name: str, old: Value | None, new: Value | None) -> str:
    return f"{label(name)}: {setting(name, old)} → {setting(name, new)}"


def exception(granted: Exemption, until: date) -> str:
    runs = f"{in_sentence(label(granted.dial))} at {setting(granted.dial, granted.value)}"
    return (
        f"Unsupported: by exception, {granted.subject} runs {runs} until {words.day(until)}. Reason: {granted.reason}"
    )
