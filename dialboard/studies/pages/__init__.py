"""The pages under /studies/."""
