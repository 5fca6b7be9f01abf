"""Words, numbers and tables that pages, exports and the terminal share. No Django."""
