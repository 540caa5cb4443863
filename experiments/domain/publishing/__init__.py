"""Public galleries and challenges."""
