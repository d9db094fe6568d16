"""The errors that the window and the command line explain without a traceback."""

from pathlib import Path


class UserError(ValueError):
    """Something the user can put right. The message says what, in plain words."""


class FileError(UserError):
    """A file that cannot be used, and why."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class Cancelled(BaseException):
    """Ends a job on request. Not an Exception, so that a reader's `except Exception` lets it through."""
