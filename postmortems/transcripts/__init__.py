"""Claude Code's and Codex's files, to documents of measured reviews. No Django.

`files` finds sessions, `claude` and `codex` read each into a `Session`, `combining` counts what they share once,
and `documents` writes the result from `rows` and `day_sums`.
Nothing here imports the parser at its top, which takes as long as 100 MB of reading.
"""
