"""Moved to dialboard.preferences.stored."""

from dialboard.preferences.stored import change_settings, current_settings

__all__ = ["change_settings", "current_settings"]
