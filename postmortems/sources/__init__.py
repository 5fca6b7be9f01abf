"""Places that documents come from. Each only yields documents."""
