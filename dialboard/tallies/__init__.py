"""Per-run counts, summed by week and by day, and the filters that read them."""
