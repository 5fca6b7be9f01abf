"""What a cut has saved since it was made: the runs that followed it, set against its audits or the runs before."""
