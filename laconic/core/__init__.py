"""The method, on numpy and Pillow alone."""
