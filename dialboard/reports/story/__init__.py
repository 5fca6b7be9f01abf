"""The short story of a report. The page, the digest, the terminal, Markdown and a run's summary all tell it."""
