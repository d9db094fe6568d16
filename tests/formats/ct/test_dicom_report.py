import pydicom
import pytest

from medclust_gui.formats.ct.dicom.report import write_dicom_report
from medclust_gui.formats.ct.dicom.seg import write_seg
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.scans import read_scan
from tests.formats.ct.dicom_builder import labels_of, noise, write_series
from tests.formats.ct.peers import assert_valid

PDF = b"%PDF-1.4\n%%EOF\n"  # of odd length


@pytest.mark.parametrize("keep_identity", [True, False])
def test_a_report_joins_the_sources_study(tmp_path, keep_identity):
    scan = read_scan(write_series(noise(), tmp_path / "in", InstitutionName="Testperson Clinic"))
    path = tmp_path / "report.dcm"
    write_dicom_report(scan, PDF, path, reviewer="A. Reader", keep_identity=keep_identity)
    report, source = pydicom.dcmread(path), pydicom.dcmread(tmp_path / "in/series0000.dcm")
    assert report.EncapsulatedDocument[: report.EncapsulatedDocumentLength] == PDF
    assert (report.StudyInstanceUID, report.VerificationFlag) == (source.StudyInstanceUID, "VERIFIED")
    details = (b"Testperson^Zed", b"ID-4711", b"19500607", b"20240102")
    assert [detail in path.read_bytes() for detail in details] == [keep_identity] * len(details)
    assert b"Clinic" not in path.read_bytes()
    assert_valid(path)
    assert not read_scan(tmp_path).volume.notes


def test_a_name_too_long_for_utf_8_stays_whole_and_valid(tmp_path):
    name = "Придуманная-Длинная^Фамилия^Отчественная"
    scan = read_scan(write_series(noise(), tmp_path / "in", SpecificCharacterSet="ISO_IR 144", PatientName=name))
    write_dicom_report(scan, PDF, tmp_path / "report.dcm")
    assert pydicom.dcmread(tmp_path / "report.dcm").PatientName == name
    assert_valid(tmp_path / "report.dcm")


def test_without_a_dicom_source_it_shares_the_study_made_for_the_seg(tmp_path):
    scan = Scan(noise())
    write_seg(scan, labels_of(scan.volume.voxels), [(5, "Infarct", (0, 0, 0))], tmp_path / "seg.dcm")
    write_dicom_report(scan, PDF, tmp_path / "report.dcm")
    report, seg = (pydicom.dcmread(tmp_path / name) for name in ("report.dcm", "seg.dcm"))
    assert (report.StudyInstanceUID, report.SeriesDescription) == (seg.StudyInstanceUID, "MedClust DRAFT, report")
    assert_valid(tmp_path / "report.dcm")
