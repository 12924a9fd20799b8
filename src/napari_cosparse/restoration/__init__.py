"""Recovering images from their own noisy, missing or blurred pixels."""
