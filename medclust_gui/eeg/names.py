"""The standard names of clusters and labels, and what follows from a name."""

BACKGROUND = "Background"
STANDARD_NAMES = ("Spike", "Seizure", "Eye", "Muscle", "Alpha", "Slow waves", "Artefact", BACKGROUND)
AFTER_A_RUN = "slowing after a run"
DETAIL = " · "
BAND_EDGES = {"delta": 4.0, "theta": 8.0, "alpha": 13.0, "beta": float("inf")}  # Hz
HARMLESS = ("alpha", "eye", "muscle", "artefact")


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
    others = ("artifact", "blink", "low voltage", "flat", "post-ictal", "postictal")
    plain = event_name(name).casefold()
    return is_normal(name) or plain in (*HARMLESS, *others) or plain.endswith(AFTER_A_RUN)


def band_of(hertz: float) -> str:
    """By the whole hertz that a name shows, so that the two never disagree."""
    return next(band for band, edge in BAND_EDGES.items() if round(hertz) < edge)


def precedence(name: str) -> int:
    """Seizures and spikes lead every list, and what is usually harmless ends it."""
    ranks = {"seizure": -2, "spike": -1} | dict.fromkeys(HARMLESS, 1)
    return ranks.get(name.casefold(), 0)
