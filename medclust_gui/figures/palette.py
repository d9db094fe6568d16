"""The colours of clusters, and the looks of screen and paper. Free of Qt."""

import colorsys
from dataclasses import dataclass

INK, MUTED, ACCENT, WARNING = "ink", "muted", "accent", "warning"

# The first six are Okabe and Ito's. Each of the others is the farthest from those before it, for normal vision and
# for the three kinds of dichromacy, among the colours that show on both the dark screen and white paper.
_DISTINCT = (
    *("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#0072b2", "#d55e00"),
    *("#b8c888", "#a84848", "#8878f8", "#885878", "#888848", "#18d8b8", "#f87888", "#387858", "#c82898", "#68c858"),
)
_GOLDEN_TURN = 0.381966

SCALES = {
    "sequential": ("#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"),
    "diverging": ("#2166ac", "#67a9cf", "#d1e5f0", "#f7f7f7", "#fddbc7", "#ef8a62", "#b2182b"),
    "grey": ("#000000", "#ffffff"),
}  # samples of viridis, and of ColorBrewer's RdBu


def cluster_colour(index: int) -> str:
    """The colour of cluster `index`, as "#rrggbb". Past sixteen, hues differ but colour-blind readers need names."""
    if index < len(_DISTINCT):
        return _DISTINCT[index]
    channels = colorsys.hls_to_rgb(index * _GOLDEN_TURN % 1, (0.46, 0.54, 0.62)[index % 3], 0.45)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def cluster_colours(count: int) -> tuple[str, ...]:
    return tuple(cluster_colour(index) for index in range(count))


def rgb(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return red, green, blue


@dataclass(frozen=True)
class Style:
    background: str
    ink: str
    muted: str
    grid: str
    accent: str
    warning: str

    def resolve(self, colour: str) -> str:
        return colour if colour.startswith("#") else getattr(self, colour)


SCREEN = Style(
    background="#1c2027", ink="#d7dce3", muted="#98a2b0", grid="#2c323c", accent="#4aa3ff", warning="#ffb347"
)
PAPER = Style(background="#ffffff", ink="#1b1f24", muted="#59626e", grid="#e3e6ea", accent="#14569c", warning="#a85a00")
