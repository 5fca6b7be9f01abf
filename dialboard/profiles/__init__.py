"""The table and its history, evidence, plans, deviations and escapes."""
