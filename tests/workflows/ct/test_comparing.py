import json
import shutil

import numpy as np
import pytest
import SimpleITK as sitk

from medclust_gui.cli.main import main
from medclust_gui.ct.reading.edits import Verdict
from medclust_gui.figures.case_export import export_study
from medclust_gui.jobs.errors import FileError
from medclust_gui.workflows.ct import changes, decisions
from medclust_gui.workflows.ct.comparing import compare_with
from medclust_gui.workflows.ct.results import findings_of
from medclust_gui.workflows.ct.source import CtExport
from medclust_gui.workflows.opening import open_study, save_study
from tests.ct.comparison.moved import as_diffusion, rescanned
from tests.exported import pdf_text
from tests.formats.ct.dicom_builder import write_series
from tests.workflows.ct.cases import accepted, first, phantom, series, square

pytestmark = pytest.mark.usefixtures("qapp")


def earlier(folder, **tags):
    return write_series(rescanned(phantom().volume, size=160)[0], folder, "earlier", StudyDate="20240101", **tags)


@pytest.fixture(scope="module")
def now(tmp_path_factory):
    return accepted(open_study(series(tmp_path_factory.mktemp("now"), StudyDate="20240104")).analysed())


def test_the_command_line_writes_the_prior_on_the_label_grid(now, tmp_path):
    assert main(["ct", str(now.origin.path), "-o", str(tmp_path / "out"), "--prior", str(earlier(tmp_path / "a"))]) == 0
    (folder,) = (path.parent for path in (tmp_path / "out").glob("*/summary.json"))
    prior, labels, ct = (sitk.ReadImage(folder / name) for name in ("prior.nii.gz", "labels.nii.gz", "ct.nii"))
    assert (prior.GetSize(), prior.GetOrigin(), prior.GetDirection()) == (
        labels.GetSize(),
        labels.GetOrigin(),
        labels.GetDirection(),
    )
    assert np.corrcoef(*(sitk.GetArrayFromImage(each)[2:-2].ravel() for each in (prior, ct)))[0, 1] > 0.97
    told = json.loads((folder / "summary.json").read_bytes())["prior"]
    assert (told["patient"], told["days_earlier"], told["doubt"]) == ("same", 3, None)
    assert abs(told["changes"][0]["change_ml"]) < 0.3 * told["changes"][0]["volume_ml"]


def test_a_signed_review_gives_the_change_and_its_sign_follows_the_dates(now, tmp_path):
    before = open_study(earlier(tmp_path / "a")).analysed()
    before = decisions.resize(before, first(before).finding, 200)
    before = accepted(decisions.draw_finding(before, square(14, 85, 55), blood=True)).signed("A reader")
    save_study(before, tmp_path / "before.medclust")
    grown = first(now).volume_ml - next(each for each in findings_of(before) if not each.finding.blood).volume_ml
    compared = compare_with(now, tmp_path / "before.medclust")
    text = " ".join(changes.comparison_lines(compared, compared.state.edits.prior))
    assert grown > 5 and f"on the prior CT: {grown:+.1f} mL" in text and "3 days earlier" in text
    now_lower, before_ml = first(now).range_ml[0], first(now).volume_ml - grown
    assert ("within the doubt of the outline" in text) == (now_lower < before_ml)
    assert "has no finding in its place here" in text and "suggested" not in text
    save_study(now.signed("A reader"), tmp_path / "now.medclust")
    assert changes.summary(compare_with(before, tmp_path / "now.medclust"))["changes"][1]["change_ml"] == pytest.approx(
        grown, abs=0.01
    )


def test_two_findings_that_were_one_are_compared_together(now, tmp_path):
    compared = compare_with(now, earlier(tmp_path / "a"))
    extent = first(compared).extent
    part = np.broadcast_to(np.arange(extent.levels.shape[1])[:, None] < extent.levels.shape[1] / 2, extent.levels.shape)
    two = decisions.split(compared, first(compared), part)
    whole, parted = (changes.summary(each)["changes"][0] for each in (compared, two))
    assert parted == whole | {"findings": [1, 2]}
    gone = decisions.judge(compared, first(compared).finding, Verdict.REJECTED)
    assert changes.summary(gone)["changes"][0]["change_ml"] == -whole["other_ml"]


def test_another_patient_needs_consent_and_is_marked(now, tmp_path):
    path = earlier(tmp_path / "a", PatientID="other", PatientName="Someone^Else")
    with pytest.raises(FileError, match="another patient"):
        compare_with(now, path)
    folder = export_study(compare_with(now, path, other_patient=True), tmp_path / "out", CtExport(report=True))
    summary = (folder / "summary.json").read_text(encoding="utf-8")
    assert "ANOTHER PATIENT" in pdf_text(folder / "report.pdf")
    assert "compared with another patient" in summary and "Someone" not in summary


def test_an_mri_is_laid_over_but_never_analysed(now, tmp_path):
    moved, _ = rescanned(phantom().volume, voxels=as_diffusion(phantom()), fill=0)
    image = sitk.GetImageFromArray(moved.voxels)
    image.SetSpacing((*moved.geometry.pixel_mm, 5.0))
    sitk.WriteImage(image, tmp_path / "dwi.nii.gz")
    folder = export_study(compare_with(now, tmp_path / "dwi.nii.gz"), tmp_path / "out")
    told = json.loads((folder / "summary.json").read_bytes())["prior"]
    assert (told["patient"], told["changes"]) == ("unchecked", None)
    laid, labels = (sitk.GetArrayFromImage(sitk.ReadImage(folder / name)) for name in ("prior.nii.gz", "labels.nii.gz"))
    assert np.median(laid[labels == 5]) > 1.7 * np.median(laid[labels == 3])


def test_a_signed_comparison_outlives_the_other_scan(now, tmp_path):
    signed = compare_with(now, earlier(tmp_path / "a")).signed("A reader")
    save_study(signed, tmp_path / "now.medclust")
    assert (export_study(open_study(tmp_path / "now.medclust"), tmp_path / "with") / "prior.nii.gz").exists()
    shutil.rmtree(tmp_path / "a")
    summary = json.loads(
        (export_study(open_study(tmp_path / "now.medclust"), tmp_path / "out") / "summary.json").read_bytes()
    )
    assert summary["prior"]["changes"] == changes.summary(signed)["changes"]
    assert any("prior.nii.gz was not written" in note for note in summary["notes"])
