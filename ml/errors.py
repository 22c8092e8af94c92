"""The one error that users are meant to see."""


class InputError(Exception):
    """A fault in the user's files or settings. Its message names the cause and the remedy."""
