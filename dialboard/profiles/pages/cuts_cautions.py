"""What the lead should know before trusting the planner's answer."""

from dialboard.display import bill as bill_words
from dialboard.display import cut_words, words
from dialboard.display.blocks import Text, listed
from dialboard.profiles.cutting import CutPlanner
from dialboard.rules.bill_measures import BilledRunsMeasure
from dialboard.rules.cuts import CutReplay
from dialboard.rules.cuts.savings import SavingUnit
from dialboard.rules.cuts.search import MAX_SETTINGS
from dialboard.rules.names import in_sentence
from dialboard.rules.rates import rate

from .cuts_verdict import ChosenBy, ChosenCuts, settings_link

THIN_RUNS = 42
"""Fewer runs than this are called thin. It is what the evidence needs at the usual tolerance, with no hit at all."""


def cautions(planner: CutPlanner, chosen: ChosenCuts | None) -> list[Text]:
    """Return what makes the answer less sure than it looks, the weightiest first."""
    if not planner.bill.runs:
        return []
    if planner.board.ingest_settings.is_rebuilding:
        return [["Until all the runs have been counted again, these figures cover only some of them."]]
    said = [_how_thin(planner, chosen), _flattery(planner, chosen)]
    if chosen:
        said += [_left_out(chosen.replayed), _unknown_savings(planner, chosen)]
    said += [_unknown_surfaces(planner), _about_prices(planner), _beyond_the_limit(planner)]
    return [text for text in said if text]


def _how_thin(planner: CutPlanner, chosen: ChosenCuts | None) -> Text:
    if chosen is None or not chosen.replayed.judged:
        runs = planner.bill.runs
        if runs >= THIN_RUNS:
            return []
        return [f"The data is thin: only {words.count(runs, 'run')}. Take all of this as a first guess."]
    replayed = chosen.replayed
    answered = replayed.judged
    missing = len(planner.past.runs_missing(replayed.changes))
    # A run that lost every lane may have a finding at stake, though it was not judged.
    its_rate = rate(missing, max(answered, missing))
    assert its_rate is not None
    start = f"This rests on {words.count(answered, 'run')} that answered."
    if answered < THIN_RUNS:
        start = f"The data is thin: this rests on only {words.count(answered, 'run')} that answered."
    so_far = f"{missing:,} of them might have lost a finding." if missing else "None of them would have lost a finding."
    return [f"{start} {so_far} Up to {words.percent(its_rate.high)} of such runs might in future."]


def _flattery(planner: CutPlanner, chosen: ChosenCuts | None) -> Text:
    if not planner.combinations.front:
        return []
    if chosen and chosen.by is ChosenBy.TICKS and len(chosen.replayed.changes) == 1:
        return []
    which = "This combination was" if chosen and chosen.by is ChosenBy.GOAL else "A best combination is"
    return [f"{which} picked on these same runs, so it flatters: expect it to miss more in new ones."]


def _left_out(replayed: CutReplay) -> Text:
    parts: list[Text] = []
    if replayed.no_answer:
        parts.append([f"reviews with no answer in {words.count(replayed.no_answer, 'run')}"])
    if replayed.protected:
        parts.append([f"reviews that a floor keeps in {words.count(replayed.protected, 'run')}"])
    if not parts:
        return []
    return ["Not counted as saved: ", *listed(parts), "."]


def _unknown_savings(planner: CutPlanner, chosen: ChosenCuts) -> Text:
    """Name a cut that the search could not use, because nobody knows what it saves."""
    if chosen.by is ChosenBy.TICKS:
        return []
    for single in planner.singles.ranked:
        if single.judged and single.share_saved is None:
            example = cut_words.label(single.changes[0])
            return [f"You may be able to save more: cuts of unknown cost are left out, such as “{example}”."]
    return []


def _unknown_surfaces(planner: CutPlanner) -> Text:
    if planner.bill.runs == planner.bill.sum_of(BilledRunsMeasure("only_bots")).runs:
        return []
    unknown = planner.past.unknown_surfaces
    if not unknown:
        return ["No run had unknown surfaces, so every floor is allowed for."]
    runs = f"{unknown:,} of {words.count(planner.past.runs, 'run')}"
    return [f"{runs} had unknown surfaces. Any that a floor protects would save less than is shown."]


def _about_prices(planner: CutPlanner) -> Text:
    pricer = planner.singles.pricer
    if pricer.unit is SavingUnit.TOKENS and pricer.total:
        return ["Savings are in tokens. To see money, give every lane a price under ", settings_link(), "."]
    sentences = [bill_words.price_note(planner.bill)]
    for loop, lane in pricer.flat_lanes_kept:
        flat = f"The flat price of {words.lane(lane)} in {in_sentence(words.loop(loop))}"
        sentences.append(f"{flat} can't be saved, since some runs keep that lane.")
    said = " ".join(filter(None, sentences))
    return [said] if said else []


def _beyond_the_limit(planner: CutPlanner) -> Text:
    left_out = planner.combinations.left_out
    if not left_out:
        return []
    return [
        f"The search tries at most {MAX_SETTINGS} settings of a loop, so it left out the "
        f"{words.count(len(left_out), 'cut')} that saved least. You can still tick them."
    ]
