"""Counts, lists and numbers as every message, table and report spells them."""

from collections.abc import Iterable
from math import isfinite
from typing import SupportsInt

NOT_DEFINED = "n/a"


def counted(count: SupportsInt, noun: str) -> str:
    return f"{int(count):,} {noun}{'' if count == 1 else 's'}"


def some_of(things: Iterable[object], limit: int = 6) -> str:
    """The first few, and how many more there are."""
    words = list(map(str, things))
    return ", ".join(words[:limit]) + (f" and {len(words) - limit:,} more" if len(words) > limit else "")


def number_text(value: float, form: str) -> str:
    return format(value, form) if isfinite(value) else NOT_DEFINED


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def printable(text: str) -> str:
    """With a space in place of each control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
