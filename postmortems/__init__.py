"""Documents in, runs out."""
