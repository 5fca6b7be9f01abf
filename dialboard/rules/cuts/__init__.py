"""Cuts: what lower settings would have missed and saved in past runs, and the search for the best combination."""

from .cut import Cut, CutReplay, read_cut

__all__ = ["Cut", "CutReplay", "read_cut"]
