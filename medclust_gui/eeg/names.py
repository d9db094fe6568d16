"""The standard names of clusters and labels, and what follows from a name."""

import re

BACKGROUND = "Background"
STANDARD_NAMES = ("Spike", "Seizure", "Eye", "Muscle", "Alpha", "Slow waves", "Artefact", BACKGROUND)
AFTER_A_RUN = "slowing after a run"
DETAIL = " · "
BAND_EDGES = {"delta": 4.0, "theta": 8.0, "alpha": 13.0, "beta": float("inf")}  # Hz
HARMLESS = ("alpha", "eye", "muscle", "artefact")
# Readers word their own names, such as "Focal seizure" or "Muscle artefact", so these are looked for within a name.
_SEIZURE = re.compile(r"seizure|absence|(?<![\w-])(?<!post )ictal", re.IGNORECASE)
_SPIKE = re.compile(r"spike|sharp", re.IGNORECASE)
_RHYTHM = re.compile(r"\b(rhythmic|evolving)", re.IGNORECASE)
_REASSURING = re.compile(
    r"\b(background|normal|alpha|awake|drows|sleep|eye|blink|muscle|emg|chew|movement|art[ei]fact|noise|low voltage"
    rf"|flat|post[- ]?ictal|{AFTER_A_RUN})",
    re.IGNORECASE,
)


def event_name(name: str) -> str:
    """Without the detail that tells a cluster from its namesakes, so that their events are counted together."""
    return name.partition(DETAIL)[0]


def is_background(name: str) -> bool:
    """Such a name makes no events."""
    return event_name(name).casefold() == BACKGROUND.casefold()


def is_normal(name: str) -> bool:
    """Such a name tells the reader to look elsewhere."""
    return is_background(name) or event_name(name).casefold() in ("alpha", "normal")


def reassures(name: str) -> bool:
    """Nobody looks for a seizure under such a name."""
    name = event_name(name)
    return bool(_REASSURING.search(name)) and not _RHYTHM.search(name) and precedence(name) >= 0


def band_of(hertz: float) -> str:
    """By the tenths of a hertz that are shown beside a name, so that the two never disagree."""
    return next(band for band, edge in BAND_EDGES.items() if round(hertz, 1) < edge)


def precedence(name: str) -> int:
    """Seizures and spikes lead every list, and what is usually harmless ends it."""
    return -2 if _SEIZURE.search(name) else -1 if _SPIKE.search(name) else int(name.casefold() in HARMLESS)
