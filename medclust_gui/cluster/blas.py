"""Keeps matrix products on one thread, so that their rounding cannot depend on the number of cores."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = Lock()
_limits: list[Any] = []


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so jobs that overlap lift it in reverse order, whichever ends first."""
    with _lock:
        _limits.append(_libraries().limit(limits=1))
        # threadpoolctl ignores all threads but the first that set a limit, until that one leaves a `with` block.
        with _libraries().limit():
            pass
    try:
        yield
    finally:
        with _lock, _limits.pop():
            pass  # leaving the block restores what was there before
