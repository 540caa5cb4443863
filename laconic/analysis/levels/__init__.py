"""The analysis of fixed levels, where each trial is one frame and a forced choice."""
