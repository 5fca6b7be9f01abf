"""Read and change the lead's settings, which are kept in two rows."""

from typing import Any

from dialboard.accounts.models import CostSettings
from dialboard.profiles.restarts import after_new_primary
from postmortems.models import IngestSettings
from postmortems.tasks import start_rebuild
from postmortems.transactions import write_transaction

_INGEST_SETTINGS = ("time_zone", "primary_lane", "aliases", "name_aliases")
_ORDERED_PATTERNS = ("roles", "lanes")


def current_settings() -> dict[str, Any]:
    """Return every setting, under the name of its field on the page."""
    ingest_settings = IngestSettings.current()
    cost_settings = CostSettings.current()
    return {
        "time_zone": ingest_settings.time_zone,
        "primary_lane": ingest_settings.primary_lane,
        "aliases": ingest_settings.aliases,
        "name_aliases": ingest_settings.name_aliases,
        "roles": dict(cost_settings.roles),
        "lanes": dict(cost_settings.lanes),
        "prices": cost_settings.prices,
        "flat_prices": cost_settings.flat_prices,
        "currency": cost_settings.currency,
        "usd_rate": cost_settings.usd_rate,
    }


def _changes_counting(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Return whether runs count differently under the new settings. Prices apply when read, so they play no part."""
    if any(old[name] != new[name] for name in _INGEST_SETTINGS):
        return True
    return any(list(old[name].items()) != list(new[name].items()) for name in _ORDERED_PATTERNS)


@write_transaction()
def change_settings(**changes: Any) -> bool:
    """Save the given settings, and return whether that started a rebuild of the runs."""
    old = current_settings()
    new = old | changes
    IngestSettings.objects.update(**{name: new[name] for name in _INGEST_SETTINGS})
    CostSettings.objects.update(
        roles=list(new["roles"].items()),
        lanes=list(new["lanes"].items()),
        prices=new["prices"],
        flat_prices=new["flat_prices"],
        currency=new["currency"],
        usd_rate=new["usd_rate"],
    )
    if not _changes_counting(old, new):
        return False
    if new["primary_lane"] != old["primary_lane"]:
        after_new_primary(new["primary_lane"])
    start_rebuild()
    return True
