"""What surrounds every page: its frame, error pages and assets."""
