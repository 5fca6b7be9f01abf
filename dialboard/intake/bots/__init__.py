"""The sweep of a GitHub source's review bots."""
