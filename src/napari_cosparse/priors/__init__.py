"""The ways in which images are sparse, and how their filters adapt."""
