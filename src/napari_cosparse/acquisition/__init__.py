"""Scans, sampling masks, coils, and the transforms between k-space and images."""
