"""Cuts: what lower settings would have missed and saved in past runs, and the search for the best combination."""

from .cut import Cut, CutReplay, bot_cut, bots_in, read_cut

__all__ = ["Cut", "CutReplay", "bot_cut", "bots_in", "read_cut"]
