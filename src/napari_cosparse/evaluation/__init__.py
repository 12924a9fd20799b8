"""Judging an image against a reference."""
