"""Finding, choosing and identifying a series."""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from PIL import Image
from pydicom.fileset import FileSet
from pydicom.uid import MRImageStorage

from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.scans import list_series, read_scan, scan_digest
from medclust_gui.jobs.errors import Cancelled, FileError
from medclust_gui.jobs.progress import Progress
from tests.formats.ct.dicom_builder import gantry, noise, series_images, write_series
from tests.formats.ct.reorder import assert_same_volume, stored_as

HEAD = noise(gantry(np.arange(8) * 5.0), seed=7)


@pytest.fixture
def study(tmp_path):
    """The plain head series is number 6."""
    other = noise(HEAD.geometry)
    others = [
        (other, {"ImageType": ["ORIGINAL", "PRIMARY", "LOCALIZER"]}),
        (other, {"ConvolutionKernel": "BONE"}),
        (other, {"ContrastBolusAgent": "Iohexol"}),
        (stored_as(noise(HEAD.geometry, (8, 8)), (1, 0, 2), ()), {}),
        (noise(gantry(np.arange(40.0))), {}),
        (HEAD, {"SeriesDescription": "Head of Testperson"}),
        (other, {"SeriesDescription": "Chest"}),
        (other, {"Modality": "MR", "SOPClassUID": MRImageStorage}),
    ]
    for number, (volume, tags) in enumerate(others, 1):
        write_series(volume, tmp_path / "study", f"s{number}", SeriesNumber=number, **tags)
    return tmp_path / "study"


def test_the_plain_axial_head_series_is_chosen_and_the_choice_is_told_without_identity(study):
    listed = list_series(study)
    assert listed[0].number == 6
    assert listed[0].patient == "Testperson Zed · ID-4711"
    assert {s.number for s in listed if s.problem} == {s.number for s in listed[-2:]} == {1, 8}
    volume = read_scan(study).volume
    assert_same_volume(volume, HEAD)
    assert volume.notes == ("Read series 6 (8 slices of 5 mm), one of 8 found.",)
    assert "Testperson" not in repr(read_scan(study)) + repr(listed[0])


def test_a_series_is_picked_by_number_or_key_and_keeps_its_marks(study):
    assert read_scan(study, "2").volume.marks == ("bone kernel",)
    assert read_scan(study, read_scan(study, "3").series).volume.marks == ("contrast",)
    for wanted, cause in (("1", "scout"), ("8", "an MRI"), ("9", "no series 9")):
        with pytest.raises(FileError, match=cause):
            read_scan(study, wanted)


def test_one_file_opens_its_own_series(study):
    (series,) = list_series(study / "s50003.dcm")
    assert (series.number, series.slices) == (5, 40)


def test_thumbnails_show_the_middle_slice_in_the_brain_window(tmp_path):
    voxels = np.full((3, 256, 128), -1000, np.int16)
    voxels[1, :128] = 40
    thumbnail = list_series(write_series(replace(noise(gantry([0, 5, 10])), voxels=voxels), tmp_path))[0].thumbnail()
    assert (thumbnail.shape, thumbnail.dtype) == ((128, 64), np.uint8)
    assert (thumbnail[10, 10], thumbnail[100, 10]) == (127, 0)


@pytest.mark.parametrize("tags", [{"PatientID": "B"}, {"PatientName": "Other^One"}])
def test_patients_are_never_mixed(tmp_path, tags):
    write_series(HEAD, tmp_path, "a", SeriesNumber=1)
    write_series(noise(), tmp_path, "b", SeriesNumber=1, **tags)
    for wanted in (None, "1"):
        with pytest.raises(FileError, match="2 patients") as refusal:
            read_scan(tmp_path, wanted)
    key = next(series.key for series in list_series(tmp_path) if series.slices == 8)
    assert key in refusal.value.cause
    assert "Testperson" not in refusal.value.cause
    assert_same_volume(read_scan(tmp_path, key).volume, HEAD)


def test_two_patients_under_one_series_uid_are_not_stacked(tmp_path):
    write_series(HEAD, tmp_path / "a")
    write_series(noise(gantry([50, 55])), tmp_path / "b", PatientID="B")
    assert len({series.key for series in list_series(tmp_path)}) == 2


def test_anonymous_studies_count_as_different_patients(tmp_path):
    for index in (1, 2):
        write_series(HEAD, tmp_path, f"s{index}", PatientName="Anonymous", PatientID="", StudyInstanceUID=f"1.{index}")
    with pytest.raises(FileError, match="2 patients"):
        read_scan(tmp_path)


def test_a_cd_with_its_index_viewer_and_stray_files(tmp_path):
    disc = FileSet()
    for image in series_images(HEAD, StudyTime="1200", StudyID="1"):
        disc.add(image)
    disc.write(tmp_path)
    (tmp_path / "viewer.exe").write_bytes(b"MZ" + bytes(500))
    (tmp_path / "empty").touch()
    (tmp_path / "._slice.dcm").write_bytes(b"\0\5\x16\7")
    (tmp_path / "loop").symlink_to(tmp_path)
    Image.new("L", (8, 8)).save(tmp_path / "logo.png")
    for path in (tmp_path, tmp_path / "DICOMDIR"):
        volume = read_scan(path).volume
        assert_same_volume(volume, HEAD)
        assert not volume.notes


def test_names_in_any_script(tmp_path):
    scan = read_scan(write_series(HEAD, tmp_path / "Şükrü 山田" / "ö", "kesit-ğ", PatientName="Öztürk^Şükrü"))
    assert scan.volume.identity.name == "Öztürk Şükrü"
    assert scan.volume.identity.birth_date == "1950-06-07"


def test_key_and_digest_survive_a_move_and_a_zip_which_is_never_extracted(study, tmp_path, monkeypatch):
    scan = read_scan(study)
    archive = shutil.make_archive(tmp_path / "sent", "zip", study)
    moved = study.rename(tmp_path / "moved")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    before = set(tmp_path.rglob("*"))
    for path in (archive, moved):
        assert scan_digest(read_scan(path, scan.series)) == scan_digest(scan) == scan_digest(Scan(HEAD))
    assert set(tmp_path.rglob("*")) == before


def test_the_digest_notices_one_voxel_and_one_position():
    changed = HEAD.voxels.copy()
    changed[3, 4, 5] += 1
    moved = replace(HEAD, geometry=gantry([0, 5, 10, 15.01, 20, 25, 30, 35]))
    assert len({scan_digest(Scan(volume)) for volume in (HEAD, replace(HEAD, voxels=changed), moved)}) == 3


def test_reading_can_be_cancelled(study):
    stop = Event()
    with pytest.raises(Cancelled):
        read_scan(study, progress=Progress(lambda done, _: done > 0.4 and stop.set(), stop))


def test_reading_dicom_loads_no_library_that_it_does_not_need(tmp_path):
    script = "import sys, medclust_gui.formats.scans as s; s.read_scan(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, write_series(HEAD, tmp_path)], text=True).split()
    assert not {"highdicom", "nibabel", "scipy", "cv2"} & set(loaded)
