"""Runs reviewers on changes whose defects are known, and writes a study. Only the command line imports this."""
