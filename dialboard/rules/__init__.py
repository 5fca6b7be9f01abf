"""The rules, as pure functions of runs. No Django."""
