"""Optimisation over filters."""
