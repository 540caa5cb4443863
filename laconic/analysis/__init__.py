"""Statistics and figures on plain tables."""
