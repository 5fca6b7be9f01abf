"""The weekly report, its exports and snapshots, and the run pages."""
