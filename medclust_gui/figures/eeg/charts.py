"""The charts of an EEG study, for the window and the report."""

import numpy as np

from medclust_gui.eeg.asymmetry import BANDS, Asymmetry
from medclust_gui.eeg.profiles import SPECTRUM_HZ, channel_shares, mean_spectrum, spread_sample
from medclust_gui.figures.chart import Axis, Bars, Chart, HeatMap, Line, Series, scatters_by_group
from medclust_gui.figures.palette import MUTED
from medclust_gui.review.colours import rgb
from medclust_gui.workflows.eeg.prepared import EegStudy
from medclust_gui.workflows.eeg.review import review_of

TIMELINE_STEP_S = 0.5
ASYMMETRY_DB = 8.0  # the end of the colour scale
SCATTERED = 60_000  # segments


def spectrum_line(study: EegStudy, cluster: int | None) -> Line:
    """Of one cluster, or of the whole recording."""
    prepared, review = study.run.prepared, review_of(study)
    members = (
        np.arange(len(prepared.segments)) if cluster is None else np.flatnonzero(study.partition.labels == cluster)
    )
    power = mean_spectrum(study.source, prepared.montage.traces, prepared.segments, members).clip(1e-3)
    if cluster is None:
        return Line(SPECTRUM_HZ, power, "All segments", MUTED, dashed=True)
    return Line(SPECTRUM_HZ, power, review.title(cluster), review.colours[cluster])


def spectrum_chart(lines: list[Line]) -> Chart:
    return Chart(lines, "Mean spectrum", Axis("Hz"), Axis("µV²/Hz", log=True))


def channel_chart(study: EegStudy, cluster: int) -> Chart:
    prepared = study.run.prepared
    shares = channel_shares(prepared.segments, np.flatnonzero(study.partition.labels == cluster))
    names = [prepared.montage.traces[trace].name for trace in shares]
    bars = Bars(
        [Series([100 * share for share in shares.values()], colour=review_of(study).colours[cluster])], horizontal=True
    )
    return Chart([bars], "Share per channel", Axis("% of the channel's time"), Axis(categories=names))


def asymmetry_chart(sides: Asymmetry) -> Chart:
    limits = (-ASYMMETRY_DB, ASYMMETRY_DB)
    cells = HeatMap(sides.decibels, "dB", colours="diverging", limits=limits, value_format="+.1f")
    pairs = [f"{left} / {right}" for left, right in zip(sides.left, sides.right, strict=True)]
    return Chart(
        [cells], "Left over right power (red: more on the left)", Axis(categories=list(BANDS)), Axis(categories=pairs)
    )


def scatter_chart(study: EegStudy) -> Chart:
    """Of a long recording, a sample of each cluster, so that the small ones stay whole."""
    review, codes = review_of(study), study.labels
    shown = np.full(len(codes), -1)
    for code in range(len(review.names)):
        shown[spread_sample(np.flatnonzero(codes == code), SCATTERED // len(review.names))] = code
    titles = [review.title(code) for code in range(len(review.names))]
    layers = scatters_by_group(study.run.prepared.plane, shown, titles, review.colours)
    count = np.count_nonzero(shown >= 0)
    title = f"{len(codes):,} segments" if count == len(codes) else f"{count:,} of {len(codes):,} segments"
    return Chart(layers, title, Axis("First component"), Axis("Second component"), legend=False)


def timeline_codes(study: EegStudy, columns: int) -> np.ndarray:
    """(clustered traces, columns), -1 in a pause. A rare code needs less of a column, or a day would hide it."""
    review, prepared = review_of(study), study.run.prepared
    per_column = int(np.ceil(study.source.duration / columns / TIMELINE_STEP_S))
    times = (np.arange(columns * per_column) + 0.5) * (study.source.duration / columns / per_column)
    colouring, width = review.on(prepared.montage.traces), len(review.names) + 1
    cells = np.arange(len(times)) // per_column * width + 1
    counts = np.array(
        [
            np.bincount(cells + colouring.codes_at(row, times), minlength=columns * width)
            for row in prepared.segments.rows
        ]
    ).reshape(-1, columns, width)
    claims = counts / np.sqrt(counts.sum(axis=(0, 1)).clip(1))
    claims[..., 0] = 1e-9
    return claims.argmax(axis=2) - 1


def coloured(codes: np.ndarray, colours: list[str], background: str) -> np.ndarray:
    return np.array([rgb(colour) for colour in (*colours, background)], np.uint8)[codes]
