"""The results in an EEG report."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from medclust_gui.eeg.events import Event
from medclust_gui.eeg.names import event_name, precedence
from medclust_gui.eeg.posterior import in_words
from medclust_gui.eeg.runs import RhythmicRun
from medclust_gui.eeg.trends import compute_trends
from medclust_gui.figures.eeg.charts import asymmetry_chart, spectrum_chart, spectrum_line
from medclust_gui.figures.eeg.layout import LABELS_WIDTH, Page, PageLayout, fitting_sensitivity, stacked_lanes
from medclust_gui.figures.eeg.page import draw_page
from medclust_gui.figures.eeg.timeline import draw_timeline, timeline_codes, timeline_image
from medclust_gui.figures.eeg.trends import trend_rows
from medclust_gui.figures.offscreen import ensure_application
from medclust_gui.figures.palette import PAPER
from medclust_gui.figures.pdf.document import Block, Charts, Facts, Heading, Notice, Paragraph, Picture, Pictures, Table
from medclust_gui.jobs.wording import capitalised, counted, some_of
from medclust_gui.workflows.eeg.kind import SYNTHETIC
from medclust_gui.workflows.eeg.measures import posterior_of, trend_sides
from medclust_gui.workflows.eeg.prepared import EegStudy, analysis_band, display_band
from medclust_gui.workflows.eeg.review import review_of
from medclust_gui.workflows.eeg.tables import unusual_rows

LISTED_EVENTS, LISTED_HARMLESS = 20, 3  # of each name
LISTED_UNUSUAL, SHOWN_PAGES, SHOWN_TRACES = 10, 4, 26
WIDTH, SHARPNESS = 840, 2  # of a picture in layout pixels, and true pixels to each
ROW_HEIGHT, TRENDS_HEIGHT = 23, 290


def blocks(study: EegStudy, anonymous: bool) -> list[Block]:
    ensure_application()
    sides = study.run.prepared.asymmetry
    return [
        *([Notice(SYNTHETIC)] if study.source.synthetic else []),
        *(Notice(str(flag)) for flag in sides.flags or ()),
        Facts(
            [
                *([("Recording", f"case-{study.origin.sha256[:8]}")] if anonymous else []),
                ("Posterior rhythm", in_words(posterior_of(study))),
            ]
        ),
        *_events(study),
        *_open_runs(study),
        *_clusters(study),
        Heading("Left against right"),
        Paragraph(" ".join(sides.statements)),
        *([Charts([asymmetry_chart(sides)], per_row=1)] if sides.left else []),
        *_unusual(study),
        Heading("Filters"),
        Facts(_filters(study)),
        Heading("Sample pages"),
        Pictures([_page(study, anonymous, *sample) for sample in _samples(study)], per_row=1),
    ]


def _filters(study: EegStudy) -> list[tuple[str, str]]:
    recording, settings = study.source, study.run.settings
    rate = max(trace.rate for trace in study.run.prepared.montage.traces if trace.analysed)
    return [
        ("While recording", recording.prefilter or "Not stated in the file"),
        ("For the clusters", capitalised(analysis_band(recording, settings).in_words(rate))),
        ("For the sample pages", capitalised(display_band(study).in_words(rate))),
    ]


def _events(study: EegStudy) -> list[Block]:
    review, clock = review_of(study), study.source.clock
    if not review.events:
        return [Heading("Events"), Paragraph("No event has been named. This does not mean that the EEG is normal.")]
    totals = [
        (each.name, f"{each.count:,}", f"{each.seconds:,.1f}", f"{100 * each.share:.2f}", f"{each.per_hour:,.1f}")
        for each in review.burdens
    ]
    longest = (
        _longest(study, each.name)[: LISTED_HARMLESS if precedence(each.name) > 0 else LISTED_EVENTS]
        for each in review.burdens
    )
    rows = [
        (
            event.name,
            clock(event.onset, 1),
            f"{event.duration:.1f}",
            review.begins_on(event, 6),
            some_of(event.channels, 6),
        )
        for events in longest
        for event in sorted(events, key=lambda event: event.onset)
    ]
    found: list[Block] = [
        Heading("Events"),
        Table(("Name", "Count", "Seconds", "Burden (%)", "Per hour"), totals),
        Table(("Event", "Onset", "Seconds", "Begins on", "Largest on"), rows),
    ]
    if len(rows) < len(review.events):
        found.append(Paragraph("Only the longest of each name are listed. All are in events.csv.", small=True))
    return found


def _unnamed(study: EegStudy) -> list[RhythmicRun]:
    """Those that evolve first, and then the largest."""
    return sorted(review_of(study).open_runs, key=lambda run: (not run.evolves, -run.amount))


def _open_runs(study: EegStudy) -> list[Block]:
    runs, traces = _unnamed(study), study.run.prepared.montage.traces
    if not runs:
        return []
    rows = [
        (
            f"{run.name}?",
            study.source.clock(run.start, 1),
            f"{run.end - run.start:.0f}",
            f"{run.hertz:.1f}",
            some_of([traces[at].name for at in run.traces], 6),
        )
        for run in sorted(runs[:LISTED_UNUSUAL], key=lambda run: run.start)
    ]
    rest = " The largest are listed." if len(rows) < len(runs) else ""
    return [
        Notice(f"The software found {counted(len(runs), 'rhythmic run')} that the reader has not named.{rest}"),
        Table(("Suggested", "Onset", "Seconds", "Hz", "Clearest on"), rows),
    ]


def _longest(study: EegStudy, name: str) -> list[Event]:
    return sorted((event for event in review_of(study).events if event.name == name), key=lambda event: -event.duration)


def _clusters(study: EegStudy) -> list[Block]:
    review, prepared = review_of(study), study.run.prepared
    rows = []
    for at, (share, microvolts, hertz) in enumerate(zip(*study.kind.cluster_facts(study).values(), strict=True)):
        size = prepared.segments.per_trace(prepared.segments.energy * (study.partition.labels == at))
        most = [prepared.channel_names[trace] for trace in np.argsort(-size)[:3] if size[trace]]
        numbers = (f"{share:.1f}", f"{microvolts:.0f}", f"{hertz:.1f}")
        rows.append((f"{at + 1} {review.names[at]}", review.origins[at], *numbers, ", ".join(most)))
    header = ("Cluster", "Name is", "Time (%)", "Peak to peak (µV)", "Hz", "Largest on")
    spectra = spectrum_chart([spectrum_line(study, at) for at in range(len(rows))])
    return [
        Heading("Clusters"),
        Table(header, rows, review.colours[: len(rows)]),
        Paragraph("Hz is that of the cluster's rhythm, or its mean frequency if it has none.", small=True),
        Pictures([_timeline(study)], per_row=1),
        Charts([spectra], per_row=1, height_mm=62),
    ]


def _unusual(study: EegStudy) -> list[Block]:
    rows = [
        (str(rank), reason, channel, study.source.clock(start, 1), f"{end - start:.1f}")
        for rank, reason, channel, start, end, _ in unusual_rows(study)[:LISTED_UNUSUAL]
    ]
    caution = "Ranked by the software. Every recording has a most unusual moment, so these are not findings."
    table = Table(("Rank", "Why", "Channel", "Onset", "Seconds"), rows)
    return [Heading("Most unusual moments"), Paragraph(caution, small=True), table] if rows else []


def _samples(study: EegStudy) -> list[tuple[str, float, str]]:
    """What to show, its time and a channel: the longest event of the leading names and the first unnamed run.

    With no event, what is most unusual.
    """
    events = [_longest(study, burden.name)[0] for burden in review_of(study).burdens[:SHOWN_PAGES]]
    named = [(event.name, event.onset, event.channels[0]) for event in events]
    unusual = [(f"Unusual moment {row[0]}", row[3], row[2]) for row in unusual_rows(study)[:2]]
    if named and (runs := _unnamed(study)):
        named.append((f"{runs[0].name}?", runs[0].start, study.run.prepared.trace_of(runs[0].segment).name))
    return named or unusual or [("Start of the recording", 0.0, "")]


def _page(study: EegStudy, anonymous: bool, title: str, onset: float, channel: str) -> Picture:
    traces, review = study.run.prepared.montage.traces, review_of(study)
    row = next((at for at, trace in enumerate(traces) if trace.name == channel), 0)
    rows = range(len(traces))[max(min(row - SHOWN_TRACES // 2, len(traces) - SHOWN_TRACES), 0) :][:SHOWN_TRACES]
    height = 50 + max(ROW_HEIGHT * len(rows), 150)
    # The free text of an annotation can name the patient.
    page = Page(max(onset - 3, 0), band=(band := display_band(study)), annotations=not anonymous)
    page = replace(page, sensitivity=fitting_sensitivity(study.source, traces, band, page))
    layout = PageLayout(QRectF(0, 0, WIDTH, height), page, stacked_lanes(traces, rows), 3.0)

    def draw(painter: QPainter) -> None:
        named = [code for code, name in enumerate(review.names) if event_name(name) == title]
        draw_page(painter, layout, PAPER, study.source, traces, review.on(traces), review.colours, named)

    return Picture(
        _painted(height, draw),
        f"{title} at {study.source.clock(onset, 1)}. Shown with {band.in_words(traces[row].rate)}.",
    )


def _timeline(study: EegStudy) -> Picture:
    names, recording = study.run.prepared.channel_names, study.source
    trends = compute_trends(recording, trend_sides(study), WIDTH - LABELS_WIDTH)
    box = QRectF(0, 0, WIDTH, TRENDS_HEIGHT if trends else 24 + min(12 * len(names), 300))
    image = timeline_image(timeline_codes(study, WIDTH), review_of(study).colours, PAPER)
    pixels = _painted(
        int(box.height()), lambda painter: draw_timeline(painter, box, PAPER, recording, image, names, trends)
    )
    rows = [words for words, _ in trend_rows(box, trends)] if trends else []
    return Picture(
        pixels, ". ".join([f"Clusters and labels by channel, from {names[0]} down to {names[-1]}", *rows]) + "."
    )


def _painted(height: int, draw: Callable[[QPainter], None]) -> np.ndarray:
    pixels = np.empty((height * SHARPNESS, WIDTH * SHARPNESS, 4), np.uint8)
    image = QImage(pixels.data, pixels.shape[1], len(pixels), QImage.Format.Format_RGBX8888)
    image.fill(QColor(PAPER.background))
    with QPainter(image) as painter:
        painter.scale(SHARPNESS, SHARPNESS)
        draw(painter)
    return pixels[..., :3]
