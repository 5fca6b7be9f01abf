"""The ways that documents arrive: the posting API, the paste form, the inbox, and sweeps of sources."""
