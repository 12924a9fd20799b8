"""Recovering images from k-space: its data terms, and the settings that a scan calls for."""
