"""The recognition gap: how much less often an image’s descendants are recognised than it is."""
