"""The actions of the `study` command: the options of each, and the lines that it prints."""
