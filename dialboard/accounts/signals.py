from django.dispatch import Signal

primary_lane_changed = Signal()
"""Sent with `lane`, inside the transaction that changed it."""
