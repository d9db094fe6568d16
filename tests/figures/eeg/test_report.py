import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from medclust_gui.eeg.labelling import Place, Span
from medclust_gui.eeg.recording import Annotation
from medclust_gui.figures.eeg.report import blocks
from medclust_gui.figures.eeg.snippets import cluster_examples
from medclust_gui.figures.eeg.timeline import timeline_codes
from medclust_gui.figures.pdf.document import Pictures
from medclust_gui.figures.report import write_report
from medclust_gui.jobs.progress import SILENT
from medclust_gui.workflows.eeg.review import labelled
from medclust_gui.workflows.export_settings import ExportSettings
from tests.eeg.builders import noise, recording_of, sine, study_of
from tests.exported import pdf_text

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture(scope="module")
def study():
    samples = noise(19, 60)
    samples[[5, 7]] *= 0.3
    recording = replace(
        recording_of(samples), patient="Zyx", files=(Path("Zyx.edf"),), annotations=(Annotation(11, 0, "Zyx coughs"),)
    )
    return labelled(study_of(recording), [Span(10, 16, (Place("T3", ("T7",)),))], "<i>Seizure</i>")


@pytest.mark.parametrize("anonymous", [False, True])
def test_the_report_states_events_and_sides(study, tmp_path, anonymous):
    write_report(study, tmp_path, ExportSettings(report=True, anonymous=anonymous))
    text = pdf_text(tmp_path / "report.pdf")
    assert "Steady attenuation on the right: F8, T4." in text
    assert "<i>Seizure</i> 1 6.0 10.00 60.0" in text
    assert "<i>Seizure</i> +00:00:10.0 6.0 T3 T3" in text
    assert "Posterior rhythm None was found on T5-O1 or T6-O2" in text
    assert "Low-frequency filter 0.5 Hz, nothing above 64 Hz (half the sampling rate), no notch" in text
    assert ("Zyx.edf" in text) != anonymous
    assert ("Zyx" in text) != anonymous


def test_sample_pages_show_no_annotations_without_identity(study):
    def last_picture(shown, anonymous):
        return [block for block in blocks(shown, anonymous) if isinstance(block, Pictures)][-1].pictures[0].pixels

    without = last_picture(replace(study, source=replace(study.source, annotations=())), anonymous=False)
    assert np.array_equal(last_picture(study, anonymous=True), without)
    assert not np.array_equal(last_picture(study, anonymous=False), without)


def test_traces_are_printed_in_black_whatever_their_cluster(study):
    pixels = [block for block in blocks(study, True) if isinstance(block, Pictures)][-1].pictures[0].pixels
    traces = pixels[60:300, 200:-100].reshape(-1, 3).astype(int)
    inked = traces[traces.min(axis=1) < 128]
    assert np.ptp(inked, axis=1).max() < 10
    assert np.median(inked) < 70


def test_no_gallery_trace_is_clipped(study):
    examples = cluster_examples(study, SILENT)
    assert all(
        each.swing <= room for row, room in zip(examples.rows, examples.microvolts, strict=True) for each in row if each
    )


def test_the_timeline_keeps_a_label_that_fills_a_third_of_its_column(study):
    codes = timeline_codes(labelled(study, [Span(40, 44, (Place("O1", ("O1",)),))], "Rare"), 5)
    assert np.argwhere(codes == 9).tolist() == [[14, 3]]


def test_the_report_lists_and_shows_a_run_that_was_left_unnamed(tmp_path):
    samples = noise(19, 90)
    samples[[4, 6], 40 * 128 : 60 * 128] += sine(80, 6, 20)
    study = labelled(study_of(recording_of(samples), clusters=2), [Span(5, 6)], "Eye")
    write_report(study, tmp_path, ExportSettings(report=True))
    text = pdf_text(tmp_path / "report.pdf")
    assert "found 1 rhythmic run that the reader has not named" in text
    assert re.search(r"Left rhythmic theta\? at \+00:00:(39|40)", text)
