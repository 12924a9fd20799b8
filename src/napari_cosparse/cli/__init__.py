"""The ``cosparse`` command."""
