"""Per-run counts, summed by day, and the filters that read them."""
