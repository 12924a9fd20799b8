"""Data terms, priors, and the solvers that join them. Images here have a peak near 1."""
