"""A synthetic team, for `serve --demo`."""

from .seeding import prepare

__all__ = ["prepare"]
