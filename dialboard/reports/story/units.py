"""Whether a story is told in money or in tokens."""

from dataclasses import dataclass
from typing import Self

from dialboard.display import words
from dialboard.rules.bill_overview import RunCost
from dialboard.rules.bills import Bill
from dialboard.rules.pricing import Charges
from dialboard.rules.yields import Span


@dataclass(frozen=True)
class StoryUnit:
    """Money in a `currency` or, with none, tokens."""

    currency: str | None

    @classmethod
    def of(cls, bill: Bill) -> Self:
        """Return money if any is known."""
        return cls(None if bill.total.money is None else bill.currency)

    @property
    def is_money(self) -> bool:
        return self.currency is not None

    def amount(self, charges: Charges | RunCost) -> float | None:
        return charges.money if self.is_money else charges.tokens

    def is_lower_bound(self, charges: Charges | RunCost) -> bool:
        return charges.money_lower_bound if self.is_money else charges.tokens_lower_bound

    def number(self, amount: float) -> str:
        """Write an amount without the word "tokens"."""
        if self.currency is None:
            return words.tokens(amount)
        return words.money(amount, self.currency)

    def written(self, amount: float) -> str:
        return self.number(amount) if self.is_money else f"{self.number(amount)} tokens"

    def hedged(self, charges: Charges | RunCost) -> str | None:
        """Write what something cost, with "at least" if a part is missing. None if it is unknown."""
        amount = self.amount(charges)
        if amount is None:
            return None
        return words.at_least(self.is_lower_bound(charges)) + self.written(amount)

    def for_each(self, amount: float, findings: Span, with_unit: bool = True) -> str:
        """Write the cost of each of some findings. Their upper end must not be zero."""
        write = self.written if with_unit else self.number
        cheapest = amount / findings.high
        if not findings.low:
            return f"{write(cheapest)} or more"
        dearest = amount / findings.low
        if self.number(cheapest) == self.number(dearest):
            return write(dearest)
        return f"{self.number(cheapest)} to {write(dearest)}"
