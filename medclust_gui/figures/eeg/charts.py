"""The charts of an EEG study, for the window and the report."""

from collections.abc import Sequence

import numpy as np

from medclust_gui.eeg.asymmetry import BANDS, Asymmetry
from medclust_gui.eeg.profiles import SPECTRUM_HZ, mean_spectrum, spread_sample
from medclust_gui.figures.charts.chart import Axis, Bars, Chart, HeatMap, Line, Series, scatters_by_group
from medclust_gui.figures.palette import MUTED
from medclust_gui.workflows.eeg.prepared import EegStudy
from medclust_gui.workflows.eeg.review import MAX_SPANS, review_of

ASYMMETRY_DB = 8.0  # the end of the colour scale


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


def channel_chart(study: EegStudy, clusters: Sequence[int]) -> Chart:
    prepared, colours = study.run.prepared, review_of(study).colours
    shares = [prepared.segments.per_trace(prepared.sizes * (study.partition.labels == each)) for each in clusters]
    whole = prepared.segments.per_trace(prepared.sizes)
    bars = Bars(
        [Series(100 * share / whole, colour=colours[each]) for each, share in zip(clusters, shares, strict=True)],
        stacked=True,
    )
    most = prepared.channel_names[int(np.argmax(sum(shares) / whole))]
    return Chart(
        [bars], f"Share per channel: most on {most}", Axis(categories=prepared.channel_names), Axis("% of its time")
    )


def asymmetry_chart(sides: Asymmetry) -> Chart:
    limits = (-ASYMMETRY_DB, ASYMMETRY_DB)
    cells = HeatMap(sides.decibels, "dB", colours="diverging", limits=limits, value_format="+.1f")
    pairs = [f"{left} / {right}" for left, right in zip(sides.left, sides.right, strict=True)]
    return Chart([cells], "Red: more power on the left", Axis(categories=list(BANDS)), Axis(categories=pairs))


def scatter_chart(study: EegStudy) -> Chart:
    """Of a long recording, a sample of each cluster, so that the small ones stay whole."""
    review, codes = review_of(study), study.labels
    shown = np.full(len(codes), -1)
    for code in range(len(review.names)):
        shown[spread_sample(np.flatnonzero(codes == code), MAX_SPANS // len(review.names))] = code
    titles = [review.title(code) for code in range(len(review.names))]
    layers = scatters_by_group(study.run.prepared.plane, shown, titles, review.colours)
    count = np.count_nonzero(shown >= 0)
    title = f"{len(codes):,} segments" if count == len(codes) else f"{count:,} of {len(codes):,} segments"
    return Chart(layers, title, Axis("First component"), Axis("Second component"), legend=False)
