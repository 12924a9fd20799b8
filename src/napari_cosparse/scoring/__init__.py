"""Scoring an image against a reference."""
