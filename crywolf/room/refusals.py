"""Why a room turns a request down, where the request itself is well formed."""


class ForbiddenError(ValueError):
    """It is not this person's to do."""


class MissingError(ValueError):
    """There is no such room."""


class NotNowError(ValueError):
    """It comes too early or too late."""


class TooManyError(ValueError):
    """It is past a limit on number or rate."""
