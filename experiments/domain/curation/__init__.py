"""Class sets, collections and their photos."""
