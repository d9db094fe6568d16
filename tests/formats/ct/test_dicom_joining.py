"""A head that was stored in parts, or scattered by an anonymiser, is one stack."""

from dataclasses import replace

import numpy as np
import pydicom
import pytest

from medclust_gui.formats.ct.dicom.seg import write_seg
from medclust_gui.formats.ct.masks import read_mask
from medclust_gui.formats.scans import list_series, read_scan
from medclust_gui.jobs.errors import FileError
from tests.formats.ct.dicom_builder import gantry, labels_of, noise, save_images, series_images, write_series
from tests.formats.ct.peers import assert_valid
from tests.formats.ct.reorder import assert_same_volume

DEPTHS = np.r_[np.arange(8) * 3.0, 26 + np.arange(10) * 7.0]
HEAD = noise(gantry(DEPTHS, 12))


def write_part(folder, number, slices, tilt=12, **tags):
    part = replace(HEAD, voxels=HEAD.voxels[slices], geometry=gantry(DEPTHS[slices], tilt))
    return write_series(part, folder, f"s{number}", SeriesNumber=number, **tags)


@pytest.mark.parametrize("parts", [np.s_[:8, 8:], np.s_[8:, :8], np.s_[:9, 8:], np.s_[:8, 8:13, 13:]])
def test_adjoining_series_are_joined_and_stay_listed(tmp_path, parts):
    for number, slices in enumerate(parts, 2):
        write_part(tmp_path, number, slices)
    whole, *rest = list_series(tmp_path)
    assert set(whole.parts) == {series.key for series in rest}
    assert_same_volume(whole.read().volume, HEAD)
    assert_same_volume(read_scan(tmp_path / "s20000.dcm").volume, HEAD)
    part = read_scan(tmp_path, "2").volume
    np.testing.assert_array_equal(part.voxels, HEAD.voxels[parts[0]])
    assert "continues this head" in part.notes[-1]
    assert len(list_series(tmp_path, edition=1)) == len(parts)


def test_each_kernel_is_joined_to_its_own_kind(tmp_path):
    for number, slices in ((2, np.s_[:8]), (4, np.s_[8:])):
        write_part(tmp_path, number, slices)
        write_part(tmp_path, number + 1, slices, ConvolutionKernel="BONE")
    assert [series.name for series in list_series(tmp_path) if series.parts] == ["2 + 4", "3 + 5"]


@pytest.mark.parametrize(
    "tags",
    [
        {"StudyInstanceUID": "1.2.3"},
        {"FrameOfReferenceUID": "1.2.3"},
        {"PatientName": "Other^One"},
        {"ContrastBolusAgent": "Iohexol"},
        {"SeriesDescription": "Neck"},
    ],
)
def test_what_is_not_the_same_head_is_not_joined(tmp_path, tags):
    write_part(tmp_path, 2, np.s_[:8], **tags)
    assert len(list_series(write_part(tmp_path, 3, np.s_[8:]))) == 2


@pytest.mark.parametrize("other", [{"tilt": 0}, {"FrameOfReferenceUID": "1.2.3"}])
def test_a_part_on_another_grid_is_pointed_out(tmp_path, other):
    write_part(tmp_path, 2, np.s_[:8], **other)
    assert "cannot be joined to it: series 2" in read_scan(write_part(tmp_path, 3, np.s_[8:])).volume.notes[1]


def test_a_damaged_slice_in_either_part_stops_the_whole(tmp_path):
    write_part(tmp_path, 2, np.s_[:8])
    path = write_part(tmp_path, 3, np.s_[8:]) / "s20001.dcm"
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(FileError, match="s20001"):
        read_scan(tmp_path)


def test_the_seg_of_a_joined_head_refers_to_both_series(tmp_path):
    write_part(tmp_path / "in", 2, np.s_[:8])
    scan, labels = read_scan(write_part(tmp_path / "in", 3, np.s_[8:])), labels_of(HEAD.voxels) % 2
    write_seg(scan, labels, [(1, "Skull", (0, 0, 0))], tmp_path / "seg.dcm")
    references = pydicom.dcmread(tmp_path / "seg.dcm").ReferencedSeriesSequence
    assert [len(series.ReferencedInstanceSequence) for series in references] == [8, 10]
    np.testing.assert_array_equal(read_mask(tmp_path / "seg.dcm", scan)[0], labels)
    assert_valid(tmp_path / "seg.dcm")


def scattered(folder, volume, **tags):
    images = list(series_images(volume, **tags))
    for index, image in enumerate(images):
        image.StudyInstanceUID, image.SeriesInstanceUID = f"1.1.{index}", f"1.2.{index}"
    return save_images(images, folder)


@pytest.mark.parametrize("tags", [{}, {"PatientName": "", "PatientID": "", "SeriesNumber": None}])
def test_slices_with_a_study_each_are_one_stack(tmp_path, tags):
    assert_same_volume(read_scan(scattered(tmp_path, HEAD, **tags)).volume, HEAD)


def test_lone_slices_of_anonymous_patients_are_not_stacked(tmp_path):
    with pytest.raises(FileError, match="6 patients"):
        read_scan(scattered(tmp_path, noise(gantry([0, 3, 11, 12, 17, 27])), PatientName="", PatientID=""))


def test_slices_that_all_lost_their_position_are_not_taken_for_one(tmp_path):
    with pytest.raises(FileError, match="18 images all have the same Image Position"):
        read_scan(write_series(HEAD, tmp_path, ImagePositionPatient=[0, 0, 0]))
