"""The looks of screen and paper. Free of Qt. The colours of clusters are in `review.colours`."""

from dataclasses import dataclass

INK, MUTED, ACCENT, WARNING = "ink", "muted", "accent", "warning"

SCALES = {
    "sequential": ("#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"),
    "diverging": ("#2166ac", "#67a9cf", "#d1e5f0", "#f7f7f7", "#fddbc7", "#ef8a62", "#b2182b"),
    "grey": ("#000000", "#ffffff"),
}  # samples of viridis, and of ColorBrewer's RdBu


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
