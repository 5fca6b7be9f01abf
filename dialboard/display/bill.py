"""The bill in words, for its page and for the report."""

from dataclasses import replace

from dialboard.rules.bills import Bill
from dialboard.rules.cost_jumps import CostJump, JumpUnit
from dialboard.rules.names import in_sentence
from dialboard.rules.pricing import Charges

from . import words


def money_text(charges: Charges, currency: str) -> str | None:
    """Return the money, such as "at least $41.20", or None if it is unknown."""
    if charges.money is None:
        return None
    if charges.money_lower_bound and charges.money < 0.005:
        return f"at least {words.money(0, currency)}"
    return words.at_least(charges.money_lower_bound) + words.money(charges.money, currency)


def tokens_text(charges: Charges) -> str | None:
    """Return the tokens, such as "at least 5.2M", or None if they are unknown."""
    if charges.tokens is None:
        return None
    return words.at_least(charges.tokens_lower_bound) + words.tokens(charges.tokens)


def cost_text(charges: Charges, currency: str) -> str | None:
    """Return the money or, if that is unknown, the tokens with their unit."""
    tokens = tokens_text(charges)
    return money_text(charges, currency) or (tokens and f"{tokens} tokens")


def price_note(bill: Bill) -> str:
    """Return the sentence that owns up to list prices, or an empty string if the bill has none."""
    if bill.list_date is None:
        return ""
    return f"Includes list prices as of {words.day(bill.list_date)}. A subscription may cost less."


def change_text(now: float, before: float) -> str:
    """Return how an amount differs from an earlier one, which is not zero: "up 12%"."""
    change = now / before - 1
    if abs(change) < 0.005:
        return "no change"
    return f"{'up' if change > 0 else 'down'} {words.percent(abs(change))}"


def comparison(bill: Bill) -> str:
    """Return how the total differs from the period before, then what that cost. An unfinished one goes by the day."""
    before = bill.before
    earlier = "The week before" if bill.first == bill.last else f"The {before.days // 7:,} weeks before"
    now, then = like_for_like(bill.total, before.total)
    said = cost_text(then, bill.currency)
    if said is None:
        return f"The cost of {in_sentence(earlier)} is unknown." if before.runs else f"{earlier} had no runs."
    if before.starts_before_records:
        return f"{earlier} cost {said}, but the records begin part of the way through."
    amounts = comparable(now, then)
    if amounts is None or not bill.days:
        return f"{earlier} cost {said}."
    change = change_text(amounts[0] / bill.days, amounts[1] / before.days)
    if now.money is None and bill.total.money is not None:
        change += " in tokens"
    if _has_gaps(now) or _has_gaps(then):
        change += " on what is known"
    if bill.so_far:
        change += f" so far, day for day, after {bill.days:,} of {before.days:,} days"
    return f"{words.sentence(change)}. {earlier} cost {said}."


def _has_gaps(charges: Charges) -> bool:
    """Say whether the amount that is compared is only a lower bound."""
    return charges.tokens_lower_bound if charges.money is None else charges.money_lower_bound


def like_for_like(now: Charges, before: Charges) -> tuple[Charges, Charges]:
    """Return both periods without their money, if only one of them has any and both have tokens."""
    if (now.money is None) != (before.money is None) and now.tokens and before.tokens:
        return replace(now, money=None), replace(before, money=None)
    return now, before


def comparable(now: Charges, before: Charges) -> tuple[float, float] | None:
    """Return both periods' money or, if neither has any, their tokens. Return None if they can't be compared."""
    if now.money is not None and before.money:
        return now.money, before.money
    if now.money is None and before.money is None and now.tokens and before.tokens:
        return now.tokens, before.tokens
    return None


def jump_sentence(jump: CostJump, bill: Bill) -> str:
    """Return what jumped, by how much, and since when."""
    label = f"{jump.model} at {jump.effort} effort" if jump.effort else jump.model
    reviewer = words.reviewer(jump.review, None, jump.lane or "")
    return (
        f"{reviewer}: since {jump.since}, a pass costs about {jump.factor:.0f} times as much, "
        f"though it is still {label} ({_from_and_to(jump, bill)})."
    )


def _from_and_to(jump: CostJump, bill: Bill) -> str:
    if jump.unit is JumpUnit.DOLLARS:
        sign = bill.book.dollar_sign
        return f"from {words.money(jump.before, sign)} to {words.money(jump.after, sign)}"
    unit = "tokens with cache reads" if jump.unit is JumpUnit.WITH_CACHE_READS else "tokens"
    return f"from {words.tokens(jump.before)} to {words.tokens(jump.after)} {unit}"
