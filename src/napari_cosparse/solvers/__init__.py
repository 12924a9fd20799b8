"""What joins a data term and a prior, step by step. Images here have a peak near 1."""
