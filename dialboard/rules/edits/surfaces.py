"""Add, change or remove a surface."""

from dialboard.rules.floors import BUILT_IN_FLOORS, KNOWN_SURFACES, Surface
from dialboard.rules.table import RefusedError, Table

from .base import Edit, EditKind


def set_surface(table: Table, name: str, surface: Surface | None) -> Edit:
    """Add or change a surface. None removes it."""
    old = table.surfaces.get(name)
    stays_a_floor = surface is not None and surface.floor
    if old and old.floor and not stays_a_floor:
        raise RefusedError(f"{name} is a floor, and a floor can't be removed or lowered.")
    if surface == old:
        raise RefusedError("That changes nothing.")

    surfaces = dict(table.surfaces)
    if surface is not None:
        _require_no_negation(name, surface)
        surfaces[name] = surface
    elif name in KNOWN_SURFACES:
        raise RefusedError(f"{name} is built in, and can't be removed.")
    else:
        del surfaces[name]
    return Edit(table.but(surfaces=surfaces), EditKind.SURFACE)


def _require_no_negation(name: str, surface: Surface) -> None:
    if name not in BUILT_IN_FLOORS:
        return
    for pattern in surface.patterns:
        if pattern.startswith("!"):
            raise RefusedError(f"{name} is a built-in floor, so you can only add paths. “{pattern}” leaves some out.")
