"""Numba loops over plain arrays, for the CPU and the GPU."""
