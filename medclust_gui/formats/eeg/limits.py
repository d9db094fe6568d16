"""What every EEG reader refuses, before it reads any sample."""

from collections.abc import Sequence
from pathlib import Path

from medclust_gui.jobs.errors import FileError

MAX_CHANNELS = 1024
MAX_RATE = 50_000  # Hz
MAX_DAYS = 31  # pauses included
MAX_STRETCHES = 10_000
MAX_ANNOTATIONS = 200_000
MAX_TEXT_BYTES = 2**25  # of a header or a sidecar file
MAX_SAMPLE = 1e12  # in its own unit: far beyond any amplifier


def check_limit(path: Path, what: str, found: float, limit: float) -> None:
    if not found <= limit:
        raise FileError(path, f"it has {found:,.0f} {what}, and the limit is {limit:,.0f}.")


def check_extent(path: Path, rates: Sequence[float], seconds: float) -> None:
    check_limit(path, "channels", len(rates), MAX_CHANNELS)
    check_limit(path, "samples a second", max(rates), MAX_RATE)
    check_limit(path, "days of recording", seconds / 86_400, MAX_DAYS)
