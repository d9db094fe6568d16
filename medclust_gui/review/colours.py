"""The colour of each cluster, the same on screen, on paper and in exported colour tables."""

import colorsys

# The first six are Okabe and Ito's. Each of the others is the farthest from those before it, for normal vision and
# for the three kinds of dichromacy, among the colours that show on both the dark screen and white paper.
_DISTINCT = (
    *("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#0072b2", "#d55e00"),
    *("#b8c888", "#a84848", "#8878f8", "#885878", "#888848", "#18d8b8", "#f87888", "#387858", "#c82898", "#68c858"),
)
_GOLDEN_TURN = 0.381966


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
