"""Setting a study up, and opening it."""
