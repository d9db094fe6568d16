"""Printing that no terminal, pipe or file name can turn into a failure of the work."""

import os
import re
import sys
from io import TextIOWrapper
from typing import TextIO

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def spell_out_what_cannot_be_encoded() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(text: str) -> None:
    _print(text, sys.stdout)


def complain(text: str) -> None:
    _print(f"medclust: {text}", sys.stderr)


def _print(text: str, stream: TextIO) -> None:
    try:
        print(_CONTROL.sub("?", text), file=stream, flush=True)  # names and cells could hold terminal commands
    except OSError:  # the reader has gone, as `head` does; the cases go on
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
