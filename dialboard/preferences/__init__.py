"""The Settings page. It sits above the tallies and the table, since it reads the one and restarts the other."""
