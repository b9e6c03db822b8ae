"""The errors whose message is all that a user needs to see."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the fix."""
