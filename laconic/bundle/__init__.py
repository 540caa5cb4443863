"""A study's exported data: what its tables hold, how they are packed, and how a bundle is checked."""
