"""The Reviewers page: what each lane adds, which to cancel, and which of the bots' findings are the same."""
