"""Stored studies, the qualification of a new lane, and its time in shadow."""
