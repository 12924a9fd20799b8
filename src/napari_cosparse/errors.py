"""The error that users can fix."""


class InputError(ValueError):
    """Data, a file or a setting cannot be used. The message is a sentence that says why."""
