import gzip
import json
from dataclasses import replace

import highdicom as hd
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from openpyxl import load_workbook
from PIL import Image

from medclust_gui.ct.labels import Label
from medclust_gui.ct.reading.edits import Aspects, Gauge, Measurement, Verdict
from medclust_gui.figures.case_export import export_study
from medclust_gui.jobs.errors import FileError
from medclust_gui.workflows.ct import decisions
from medclust_gui.workflows.ct.results import findings_of
from medclust_gui.workflows.ct.second_reader import agreements, load_second_reading
from medclust_gui.workflows.ct.source import CtExport
from medclust_gui.workflows.opening import open_study, save_study
from tests.exported import pdf_text, read_rows
from tests.workflows.ct.cases import SIZE, accepted, analysed, phantom, square

pytestmark = pytest.mark.usefixtures("qapp")
IDENTITY = (b"Testperson", b"ID-4711")
FORMULA = '=HYPERLINK("x")<b>'


def export(study, folder, **wanted):
    return export_study(study, folder, CtExport(**wanted))


def naming_the_patient(folder):
    found = set()
    for path in folder.rglob("*.*"):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        content += pdf_text(folder / "report.pdf").encode() if path.suffix == ".pdf" else b""
        found |= {path.name} if any(word in content for word in IDENTITY) else set()
    return found


@pytest.fixture(scope="module")
def signed(study):
    study = decisions.draw_finding(accepted(study), square(7, 80, 50))
    study = decisions.describe(study, findings_of(study)[1].finding, age="old", territory="MCA")
    study = decisions.draw_finding(study, square(9, 60, 55), blood=True)
    study = decisions.measure(study, Measurement(Gauge.SHIFT, 7, (80, 80), (80, 84)))
    study = study.edited(aspects=(Aspects("left", ("I", "M2")),))
    return study.named({0: FORMULA}).signed("A reader", "Told Testperson's family.")


def test_the_summary_and_the_label_map_agree(signed, tmp_path):
    folder = export(signed, tmp_path / "case")
    summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    labels, ct = (sitk.ReadImage(folder / name) for name in ("labels.nii.gz", "ct.nii"))
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.Execute(labels)
    assert shapes.GetPhysicalSize(5) / 1000 == pytest.approx(
        sum(each["volume_ml"] for each in summary["findings"]), abs=0.01
    )
    assert shapes.GetPhysicalSize(3) / 1000 == pytest.approx(summary["volumes_ml"]["White matter"], abs=0.01)
    assert shapes.GetCentroid(5)[0] > shapes.GetCentroid(3)[0] + 15  # LPS: the left is positive
    assert sitk.GetArrayFromImage(ct)[sitk.GetArrayFromImage(labels) == Label.SKULL].min() > 80
    assert [each["side"] for each in (*summary["hyperdense"], *summary["findings"])] == ["right", "left", "right"]
    assert (summary["status"], summary["aspects"][0]["score"]) == ("signed", 8)
    assert summary["midline_shift_mm"] == pytest.approx(4 * 230 / SIZE, abs=0.06)


def test_the_report_puts_blood_first_and_keeps_ages_apart(signed, tmp_path):
    text = pdf_text(export(signed, tmp_path / "case", report=True) / "report.pdf")
    order = [
        "Testperson",
        "Blood on the right",
        "Infarct on the left",
        "Old infarct in the right MCA territory",
        "ASPECTS 8, left",
        "Midline shift 5.",
        "never excluded",
        "Told",
        FORMULA,
    ]
    places = [text.index(words) for words in order]
    assert places == sorted(places)
    assert "DRAFT" not in text


def test_signed_blood_can_be_recovered_from_every_export(study, tmp_path):
    """Dense tissue that is no finding stays out of it."""
    marked = decisions.paint_tissue(accepted(study), "Hyperdense", square(5, 70, 50))
    marked = decisions.draw_finding(marked, square(9, 60, 55, side=8), blood=True)
    folder = export(marked.signed("A reader"), tmp_path / "case", seg=True)
    true_ml = 64 * (230 / SIZE) ** 2 * 10 / 1000
    blood = sitk.GetArrayFromImage(sitk.ReadImage(folder / "blood.nii.gz"))
    assert np.array_equal(np.argwhere(blood), [(9, row, column) for row in range(60, 68) for column in range(55, 63)])
    seg = hd.seg.segread(folder / "seg.dcm")
    (number,) = seg.get_segment_numbers(segment_label="Blood 1")
    assert np.count_nonzero(seg.get_volume(segment_numbers=[number]).array) == 64
    assert json.loads((folder / "summary.json").read_bytes())["blood_ml"] == pytest.approx(true_ml, abs=1e-3)
    (row,) = [row for row in read_rows(folder / "findings.csv") if row["type"] == "blood"]
    assert float(row["volume_ml"]) == pytest.approx(true_ml, abs=1e-3)


def test_a_report_from_a_nifti_names_its_case_and_keeps_free_text_with_the_identity(study, tmp_path):
    (export(study, tmp_path / "first") / "ct.nii").rename(tmp_path / "bed-7.nii")
    nameless = decisions.write(
        open_study(tmp_path / "bed-7.nii").analysed(), impression="Seen by Smith.", onset="1 May"
    )
    named, anonymous = (
        pdf_text(export(nameless, tmp_path / str(hidden), report=True, anonymous=hidden) / "report.pdf")
        for hidden in (False, True)
    )
    for words in ("bed-7", "Smith", "1 May"):
        assert words in named and words not in anonymous


def test_the_dicom_report_holds_the_pdf_in_the_study_of_the_scan(signed, tmp_path):
    folder = export(signed, tmp_path / "case", report=True, dicom_report=True)
    filed, source = pydicom.dcmread(folder / "report.dcm"), pydicom.dcmread(signed.source.scan.files[0])
    assert filed.StudyInstanceUID == source.StudyInstanceUID
    assert filed.EncapsulatedDocument.startswith((folder / "report.pdf").read_bytes())


def test_every_unsigned_export_says_so(study, tmp_path):
    folder = export(study, tmp_path / "case", report=True, seg=True, xlsx=True)
    assert "DRAFT" in pdf_text(folder / "report.pdf")
    assert b"DRAFT" in gzip.decompress((folder / "labels.nii.gz").read_bytes())[:348]
    assert "DRAFT" in hd.seg.segread(folder / "seg.dcm").SeriesDescription
    assert "DRAFT" in load_workbook(folder / "tables.xlsx")["status"]["B2"].value
    for name in ("summary.json", "findings.csv", "volumes.csv"):
        assert "draft" in (folder / name).read_text(encoding="utf-8")


def test_only_the_report_and_the_seg_name_the_patient_and_one_switch_ends_that(signed, tmp_path):
    everything = {"report": True, "seg": True, "xlsx": True}
    assert naming_the_patient(export(signed, tmp_path / "named", **everything)) == {"report.pdf", "seg.dcm"}
    anonymous = export(signed, tmp_path / "anonymous", anonymous=True, **everything)
    assert not naming_the_patient(anonymous)
    assert not list(anonymous.glob("*.medclust"))


def test_a_name_like_a_formula_stays_text(signed, tmp_path):
    sheet = load_workbook(export(signed, tmp_path / "case", xlsx=True) / "tables.xlsx")["volumes"]
    assert [cell.data_type for line in sheet.iter_rows() for cell in line if cell.value == FORMULA] == ["s"]


def test_a_picture_claims_no_volume_side_or_finding(tmp_path):
    Image.fromarray((phantom().volume.voxels[7].clip(0, 80) * 255 / 80).astype(np.uint8)).save(tmp_path / "slice.png")
    folder = export(open_study(tmp_path / "slice.png").analysed(), tmp_path / "case", report=True)
    summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    assert (summary["volumes_ml"], summary["findings"], summary["assessable"]) == ({}, [], False)
    assert " mL" not in pdf_text(folder / "report.pdf")


@pytest.mark.parametrize("name", ["theirs.medclust", "labels.nii.gz", "seg.dcm"])
def test_a_second_reader_is_compared_in_any_form(study, tmp_path, name):
    theirs = decisions.draw_finding(study, square(7, 80, 50, side=10))
    folder = export(theirs, tmp_path / "theirs", seg=True)
    infarct = agreements(study, load_second_reading(study, folder / name))[0]
    own = np.count_nonzero(study.labels == Label.INFARCT)
    assert infarct.name == "Infarct"
    assert infarct.dice == pytest.approx(2 * own / (2 * own + 100))
    assert infarct.difference_ml == pytest.approx(100 * (230 / SIZE) ** 2 * 10 / 1000, rel=1e-3)


def test_a_plain_mask_is_taken_as_the_infarct(study, tmp_path):
    folder = export(study, tmp_path / "case")
    sitk.WriteImage(sitk.ReadImage(folder / "labels.nii.gz") == 5, tmp_path / "mask.nii.gz")
    (infarct,) = agreements(study, load_second_reading(study, tmp_path / "mask.nii.gz"))
    assert (infarct.name, infarct.dice) == ("Infarct", pytest.approx(1))


def test_numbered_lesions_are_not_mistaken_for_tissues_and_an_empty_mask_agrees_with_nothing(study, tmp_path):
    image = sitk.ReadImage(export(study, tmp_path / "case") / "labels.nii.gz")
    marked = sitk.GetArrayFromImage(image) == Label.INFARCT
    for numbers, dice in ((1 + np.arange(SIZE) % 5, 1), (255, 1), (0, 0)):
        mask = sitk.GetImageFromArray((marked * numbers).astype(np.uint8))
        mask.CopyInformation(image)
        sitk.WriteImage(mask, tmp_path / "mask.nii.gz")
        (infarct,) = agreements(study, load_second_reading(study, tmp_path / "mask.nii.gz"))
        assert (infarct.name, infarct.dice) == ("Infarct", pytest.approx(dice))


def test_an_infarct_that_the_second_reader_rejected_is_a_disagreement(study, tmp_path):
    folder = export(decisions.judge(study, findings_of(study)[0].finding, Verdict.REJECTED), tmp_path / "theirs")
    infarct = agreements(study, load_second_reading(study, folder / "labels.nii.gz"))[0]
    assert (infarct.name, infarct.dice, infarct.their_ml) == ("Infarct", 0, 0)


def test_a_scan_without_any_brain_in_its_mask_still_gets_a_report(study, tmp_path):
    bare = replace(study.run.prepared, brain_bits=np.zeros_like(study.run.prepared.brain_bits), infarcts=())
    folder = export(study.at(replace(study.state, run=replace(study.run, prepared=bare))), tmp_path / "x", report=True)
    assert "Key images" in pdf_text(folder / "report.pdf")


def test_awkward_names_reach_every_export(study, tmp_path):
    names = {0: "a\\b/c", 1: 'Ödem "#1" 脳', 2: "W" * 64}
    folder = export(accepted(study).named(names).signed("Dr\\Ü^=" + "x" * 70), tmp_path / "case", seg=True, report=True)
    seg = hd.seg.segread(folder / "seg.dcm")
    assert all(isinstance(each.SegmentLabel, str) for each in seg.SegmentSequence)
    assert set(names.values()) <= set(json.loads((folder / "summary.json").read_text(encoding="utf-8"))["volumes_ml"])


def test_a_review_of_another_scan_is_refused(study, tmp_path):
    save_study(analysed(tmp_path / "other", "chronic"), tmp_path / "other.medclust")
    with pytest.raises(FileError, match="not a review of this scan"):
        load_second_reading(study, tmp_path / "other.medclust")
