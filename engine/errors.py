"""The errors that users are meant to read."""

import logging
import traceback


class InputError(ValueError):
    """The input cannot be used. The message names the cause in the user's terms."""


class AmbiguousInputError(InputError):
    """The input has several readings, and only the user knows the right one.

    ``flag`` shows how the command line settles it. Pages offer a control instead.
    """

    def __init__(self, message: str, flag: str = "") -> None:
        super().__init__(message)
        self.flag = flag


def log_fault(error: Exception) -> None:
    """Log where a program error arose. Its message could hold a user's text, so it is left out."""
    trace = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("calvaria").error("%s\n%s", type(error).__name__, trace)
