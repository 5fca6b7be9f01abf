"""Review bots' comments to records, and the matching of their findings. Nothing here uses Django."""
