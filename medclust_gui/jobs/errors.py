"""The errors that the window and the command line explain without a traceback."""

import os
from pathlib import Path
from typing import Self


class UserError(ValueError):
    """Something the user can put right. The message says what, in plain words."""


class FileError(UserError):
    """A file that cannot be used, and why."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"

    @classmethod
    def from_os(cls, path: Path | str, error: OSError, action: str = "read") -> Self:
        """The system's reason in words, without its error number. `action` completes "could not be"."""
        reason = os.strerror(error.errno) if error.errno else str(error)
        return cls(path, f"could not be {action}: {reason.rstrip('.')}.")


class Cancelled(BaseException):
    """Ends a job on request. Not an Exception, so that a reader's `except Exception` lets it through."""
