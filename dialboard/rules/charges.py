"""From the rival accounts of one review to the rows that it is priced by, with each token in one of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from postmortems.parsing.record import Usage

from .costs import Account, Amount, Spend
from .loops import is_agent_loop
from .meters import MICRO, Basis, Meter, ReviewKind, Spending, Unit
from .outlays import MIXED, Outlay


@dataclass(frozen=True)
class Charge:
    """Spending that has one price. A model or a lane that is unknown, or more than one, is an empty string.

    `complete` is about its tokens. `dollars` are in millionths, and `basis` says whose they are. `number` is its pass.
    """

    model: str
    lane: str
    tokens: int
    complete: bool = True
    usage: Usage | None = None
    basis: Basis = Basis.TOKENS
    dollars: Amount | None = None
    number: int | None = None

    @property
    def is_known(self) -> bool:
        """Whether it gives all its tokens or all its dollars."""
        return self.complete or (self.dollars is not None and self.dollars.complete)


def charges_of(spend: Spend) -> list[Charge]:
    """Return the charges of a lane or a verifier. They add up to its tokens."""
    return charges_from(spend.accounts, spend.tokens, spend.model, spend.paid_by)


def charges_from(accounts: Sequence[Account], tokens: Amount | None, model: str = "", lane: str = "") -> list[Charge]:
    """Return the rows of the account that tells most about money, made to add up to `tokens`.

    A row that names no model or lane takes these. An account that is not whole gets a row for what it lacks.
    """
    chosen = max(accounts, key=lambda account: _worth(account, tokens, model))
    charges = [_charge(row, model, lane) for row in chosen.rows]
    if not (chosen.whole and charges):
        charges.append(Charge(_unless_mixed(model), _unless_mixed(lane), 0, complete=False))
    return _fitted(charges, tokens) if tokens else charges


def _worth(account: Account, tokens: Amount | None, model: str) -> tuple[bool, ...]:
    """Return a key by which the account that prices best is the largest.

    `by_role` names no model. Where there were several, a complete account that names them shares its tokens out.
    """
    stated = [row.cost_usd is not None for row in account.rows]
    detailed = [row.has_dollars or row.usage is not None for row in account.rows]
    is_whole = account.whole and bool(account.rows)
    return (
        is_whole and all(stated),
        is_whole and all(detailed),
        any(detailed),
        model == MIXED and _names_models(account),
        account.tokens == tokens,
    )


def _names_models(account: Account) -> bool:
    tokens = account.tokens
    return tokens is not None and tokens.complete and any(row.model for row in account.rows)


def _charge(row: Outlay, model: str, lane: str) -> Charge:
    basis, dollars = _dollars(row)
    return Charge(
        model=_unless_mixed(row.model or model),
        lane=_unless_mixed(row.lane or lane),
        tokens=row.tokens or 0,
        complete=bool(row.tokens) and not row.lower_bound,
        usage=row.usage,
        basis=basis,
        dollars=dollars,
        number=row.pass_id[1] if row.pass_id else None,
    )


def _dollars(row: Outlay) -> tuple[Basis, Amount | None]:
    if row.cost_usd is not None:
        return Basis.STATED, Amount(round(row.cost_usd * MICRO), not row.cost_lower_bound)
    if row.list_usd is not None:
        return Basis.LISTED, Amount(round(row.list_usd * MICRO), not row.list_lower_bound)
    return Basis.TOKENS, None


def _unless_mixed(name: str) -> str:
    return "" if name == MIXED else name


def _fitted(charges: list[Charge], total: Amount) -> list[Charge]:
    """Return the charges with exactly these tokens."""
    adds_up = total.value == sum(charge.tokens for charge in charges)
    if adds_up and all(charge.complete for charge in charges) == total.complete:
        return charges
    fitted = []
    for charge, tokens in zip(charges, _shares_of(total.value, charges), strict=True):
        if tokens or charge.dollars or not total.complete:
            fitted.append(replace(charge, tokens=tokens, complete=total.complete))
    return fitted


def _shares_of(total: int, charges: list[Charge]) -> list[int]:
    """Return each charge's part of the total. What they lack goes to those that were not known in full, if any."""
    stated = [charge.tokens for charge in charges]
    lacking = total - sum(stated)
    gaps = [int(not charge.complete) for charge in charges]
    if lacking < 0 or not any(gaps):
        return shared_out(total, stated)
    return [tokens + more for tokens, more in zip(stated, shared_out(lacking, gaps), strict=True)]


def shared_out(total: int, weights: Sequence[int]) -> list[int]:
    """Return whole shares in proportion to the weights, which add up to exactly the total."""
    shares = []
    weight_left = sum(weights)
    for weight in weights:
        share = total * weight // weight_left if weight else 0
        shares.append(share)
        total -= share
        weight_left -= weight
    return shares


def metered(charges: Iterable[Charge], kind: ReviewKind, review: str, lane: str) -> Spending:
    """Return what these charges of one review add to each meter."""
    spending: Spending = Counter()
    for charge in charges:
        # The bot `codex` is not the agent of that name, and never takes its price.
        paid_by = charge.lane if is_agent_loop(review) else ""
        for unit, quantity in _quantities(charge).items():
            if quantity:
                spending[Meter(kind, review, lane, charge.model, paid_by, charge.basis, unit)] += quantity
    return spending


def _quantities(charge: Charge) -> dict[Unit, int]:
    quantities = _classes(charge.usage, charge.tokens) if charge.usage else {Unit.UNCLASSED: charge.tokens}
    quantities[Unit.TOKEN_GAPS] = int(not charge.complete)
    if charge.dollars:
        quantities[Unit.MICRODOLLARS] = charge.dollars.value
        quantities[Unit.DOLLAR_GAPS] = int(not charge.dollars.complete)
    return quantities


def _classes(usage: Usage, tokens: int) -> dict[Unit, int]:
    """Return the tokens by class. Rounded classes can add up to more than their total, and are then shrunk to it."""
    counted = [usage.input or 0, usage.output or 0, usage.cache_write or 0]
    if sum(counted) > tokens:
        counted = shared_out(tokens, counted)
    quantities = dict(zip((Unit.INPUT, Unit.OUTPUT, Unit.CACHE_WRITE), counted, strict=True))
    quantities[Unit.CACHE_READ] = usage.cache_read or 0
    quantities[Unit.UNCLASSED] = tokens - sum(counted)
    return quantities
