"""People, tokens, sign-in and the row that holds the lead's prices."""
