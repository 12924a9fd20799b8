"""The public functions. Each checks its input, sets up a solver and drains it."""
