"""Places that documents come from. Each reads a page of texts at a time, and stores nothing. No Django."""
