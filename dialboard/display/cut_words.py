"""Cuts and their replays in words."""

from dialboard.rules.cuts import Cut, CutReplay
from dialboard.rules.dials import OFF, BotDial, LaneDial, LanesDial, dial
from dialboard.rules.dials.passes import PassesDial
from dialboard.rules.names import in_sentence

from . import words


def label(cut: Cut) -> str:
    """Say a cut as something to do: "Drop Gemini from post-PR review in zone-2"."""
    return f"{action(cut)} {place(cut)}"


def place(cut: Cut) -> str:
    if not dial(cut.dial).in_table:
        return "for everyone"
    return f"in {cut.profile}" if cut.profile else "in all runs"


def action(cut: Cut) -> str:
    its_dial = dial(cut.dial)
    if isinstance(its_dial, BotDial):
        return f"Cancel the bot {words.lane(its_dial.lane)}"
    if isinstance(its_dial, LaneDial):
        return f"Drop {words.lane(its_dial.lane)} from {in_sentence(words.loop(its_dial.loop))}"
    if isinstance(its_dial, LanesDial):
        return f"Keep only the primary lane of {in_sentence(words.loop(its_dial.loop))}"
    if isinstance(its_dial, PassesDial):
        return f"Stop {in_sentence(words.loop(its_dial.loop))} after {words.count(int(cut.to), 'pass', 'passes')}"
    if cut.to == OFF:
        return f"Turn off the {in_sentence(its_dial.label)}"
    return f"Lower the {in_sentence(its_dial.label)} to “{its_dial.word(cut.to)}”"


def saved(replayed: CutReplay, currency: str, in_money: bool = True) -> str | None:
    """Return the saving, such as "about $41.20" or "at least 5.2M tokens", or None if it is unknown."""
    is_only_money = replayed.tokens_saved is None and bool(replayed.money_saved)
    if (in_money or is_only_money) and replayed.money_saved is not None:
        return _hedge(replayed) + words.money(replayed.money_saved, currency)
    if replayed.tokens_saved is not None:
        return f"{_hedge(replayed)}{words.tokens(replayed.tokens_saved)} tokens"
    return None


def missed(replayed: CutReplay) -> str:
    """Return the findings missed, such as "no finding" or "2 to 5 findings"."""
    if not replayed.missed.high:
        return "no finding"
    return words.findings(replayed.missed.low, replayed.missed.high)


def _hedge(replayed: CutReplay) -> str:
    if replayed.at_most:
        return "up to "
    if replayed.rough:
        return "about "
    return words.at_least(replayed.lower_bound)
