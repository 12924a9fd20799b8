"""Plain controls and pictures."""
