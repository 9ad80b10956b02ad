"""The one exception that stands for a user's mistake."""


class CorrigoError(ValueError):
    """Bad input or a bad request. The message names the cause and, where there is one, the fix."""
