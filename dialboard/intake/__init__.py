"""The ways that documents arrive: the posting API, the paste form and the inbox."""
