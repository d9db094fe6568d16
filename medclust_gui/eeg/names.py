"""The standard names of clusters and labels, and what follows from a name."""

BACKGROUND = "Background"
STANDARD_NAMES = ("Spike", "Seizure", "Eye", "Muscle", "Alpha", "Slow waves", "Artefact", BACKGROUND)
DETAIL = " · "


def event_name(name: str) -> str:
    """Without the detail that tells a cluster from its namesakes, so that their events are counted together."""
    return name.partition(DETAIL)[0]


def is_background(name: str) -> bool:
    """Such a name makes no events."""
    return event_name(name).casefold() == BACKGROUND.casefold()


def is_normal(name: str) -> bool:
    """Such a name tells the reader to look elsewhere."""
    return is_background(name) or event_name(name).casefold() in ("alpha", "normal")


def precedence(name: str) -> int:
    """Seizures and spikes lead every list, and what is usually harmless ends it."""
    ranks = {"seizure": -2, "spike": -1} | dict.fromkeys(("alpha", "eye", "muscle", "artefact"), 1)
    return ranks.get(name.casefold(), 0)
