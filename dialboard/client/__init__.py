"""Commands that start without Django, and make no database."""
