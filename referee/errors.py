"""The error that the command line shows as one line, with exit status 2."""


class RefereeError(Exception):
    """The referee cannot do what was asked. The message names the cause, and no bot is to blame."""
