"""However a series was acquired or stored, each voxel ends up where it lay in the patient."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.formats.scans import list_series, read_scan
from medclust_gui.jobs.errors import FileError
from tests.formats.ct.dicom_builder import gantry, multiframe, noise, save_images, series_images, write_series
from tests.formats.ct.reorder import ORDERS, assert_same_volume, stored_as


@pytest.mark.parametrize("order", ORDERS)
def test_prone_feet_first_coronal_and_sagittal_series_are_turned_upright(tmp_path, order):
    volume = noise(size=(5, 7))
    assert_same_volume(read_scan(write_series(stored_as(volume, *order), tmp_path)).volume, volume)


@given(st.floats(-30, 30), st.lists(st.sampled_from([4.0, 5.0]), max_size=4), st.randoms())
def test_tilted_uneven_slices_in_any_file_order_keep_their_places(tmp_path_factory, tilt, steps, random):
    volume = noise(gantry(np.cumsum([0, *steps]), tilt))
    images = list(series_images(volume, InstanceNumber=None))
    random.shuffle(images)
    assert_same_volume(read_scan(save_images(images, tmp_path_factory.mktemp("series"))).volume, volume)


def test_a_tilted_series_stored_upside_down_keeps_its_places(tmp_path):
    volume = noise(gantry([0, 4, 8, 15, 22], 20))
    assert_same_volume(read_scan(write_series(stored_as(volume, (0, 2, 1), (0, 1)), tmp_path)).volume, volume)


def test_each_slice_stands_for_its_own_depth_along_the_normal(tmp_path):
    geometry = read_scan(write_series(noise(gantry([0, 2, 4, 6, 11, 16, 21], 30)), tmp_path)).volume.geometry
    assert geometry.extents_mm == pytest.approx(np.array([2, 2, 2, 3.5, 5, 5, 5]) * np.cos(np.pi / 6))
    assert geometry.tilt_degrees == pytest.approx(30)


def test_missing_slices_are_announced_and_count_in_no_volume(tmp_path):
    write_series(noise(gantry(np.arange(12) * 5.0)), tmp_path)
    (tmp_path / "series0005.dcm").unlink()
    (tmp_path / "series0006.dcm").unlink()
    volume = read_scan(tmp_path).volume
    assert volume.geometry.extents_mm == pytest.approx([5] * 10)
    (note,) = volume.notes
    assert "between slices 5 and 6" in note
    assert "10.0 mm" in note


def test_a_few_thicker_slices_at_the_vertex_are_no_hole(tmp_path):
    images = list(series_images(noise(gantry([0, 5, 10, 15, 22.5, 32.5]))))
    for image, thickness in zip(images, [5, 5, 5, 5, 10, 10], strict=True):
        image.SliceThickness = thickness
    volume = read_scan(save_images(images, tmp_path)).volume
    assert volume.geometry.extents_mm.sum() == pytest.approx(40)
    assert not volume.notes


def test_rounded_positions_are_no_hole(tmp_path):
    volume = read_scan(write_series(noise(gantry(np.round(np.arange(12) * 0.625, 1))), tmp_path)).volume
    assert volume.geometry.evenly_spaced
    assert not volume.notes


def test_changing_exposure_and_acquisition_number_leave_one_volume(tmp_path):
    volume = noise()
    images = list(series_images(volume))
    for index, image in enumerate(images):
        image.XRayTubeCurrent, image.KVP, image.AcquisitionNumber = 100 + index, 120 + index, index // 2
    (series,) = list_series(save_images(images, tmp_path))
    assert_same_volume(series.read().volume, volume)


def test_a_scout_and_another_orientation_within_the_series_are_left_out(tmp_path):
    volume = noise()
    write_series(volume, tmp_path)
    scout, turned = list(series_images(noise(seed=1)))[:2]
    scout.ImageType, scout.SOPInstanceUID = ["ORIGINAL", "PRIMARY", "LOCALIZER"], "1.2.3"
    turned.ImageOrientationPatient, turned.SOPInstanceUID = [0, 1, 0, 0, 0, -1], "1.2.4"
    read = read_scan(save_images([scout, turned], tmp_path, "a")).volume
    assert_same_volume(read, volume)
    assert any("Left out 2 images" in note for note in read.notes)


def test_copies_of_slices_are_read_once(tmp_path):
    volume = noise()
    write_series(volume, tmp_path)
    read = read_scan(write_series(volume, tmp_path / "copy").parent).volume
    assert_same_volume(read, volume)
    assert "6 images" in read.notes[0]


@pytest.mark.parametrize("offset", [0, 2])
def test_two_passes_in_one_series_are_never_interleaved(tmp_path, offset):
    plain, enhanced = noise(gantry(np.arange(6) * 5.0)), noise(gantry(np.arange(6) * 5.0 + offset), seed=1)
    save_images(series_images(enhanced, AcquisitionNumber=2, ContrastBolusAgent="Iohexol"), tmp_path, "a")
    first, second = list_series(write_series(plain, tmp_path, AcquisitionNumber=1))
    assert_same_volume(first.read().volume, plain)
    assert_same_volume(second.read().volume, enhanced)
    assert (first.contrast, second.contrast) == (False, True)


def test_an_anonymised_series_takes_its_spacing_from_positions(tmp_path):
    volume = noise(gantry(np.arange(5) * 3.0))
    gone = ["SliceThickness", "InstanceNumber", "PatientName", "PatientID", "SeriesInstanceUID", "SOPInstanceUID"]
    assert_same_volume(read_scan(write_series(volume, tmp_path, **dict.fromkeys(gone))).volume, volume)


def test_a_series_whose_slices_were_each_given_a_new_series_uid_is_one_volume(tmp_path):
    volume = noise()
    images = list(series_images(volume))
    for index, image in enumerate(images):
        image.SeriesInstanceUID = f"1.2.{index}"
    assert_same_volume(read_scan(save_images(images, tmp_path)).volume, volume)
    assert_same_volume(read_scan(tmp_path / "slice0002.dcm").volume, volume)


@pytest.mark.parametrize(
    ("keyword", "name"),
    [
        ("PixelSpacing", "Pixel Spacing"),
        ("ImagePositionPatient", "Image Position"),
        ("ImageOrientationPatient", "Image Orientation"),
    ],
)
def test_missing_geometry_is_named_and_never_invented(tmp_path, keyword, name):
    with pytest.raises(FileError, match=name):
        read_scan(write_series(noise(), tmp_path, **{keyword: None}))


def test_one_slice_takes_its_thickness_from_the_header(tmp_path):
    volume = noise(gantry([0]))
    assert read_scan(write_series(volume, tmp_path, SliceThickness=3)).volume.geometry.extents_mm == pytest.approx([3])
    with pytest.raises(FileError, match="no Slice Thickness"):
        read_scan(write_series(volume, tmp_path, SliceThickness=None))


@pytest.mark.parametrize(("diameter", "notes"), [(14.4, 0), (29, 1)])
def test_a_pixel_size_that_contradicts_the_field_of_view_is_pointed_out(tmp_path, diameter, notes):
    assert len(read_scan(write_series(noise(), tmp_path, ReconstructionDiameter=diameter)).volume.notes) == notes


def test_a_wild_position_is_refused(tmp_path):
    images = list(series_images(noise()))
    images[2].ImagePositionPatient[0] = 900
    with pytest.raises(FileError, match="do not form a stack"):
        read_scan(save_images(images, tmp_path))


def test_multi_frame_in_any_frame_order(tmp_path):
    volume = noise(gantry([0, 4, 8, 15, 22], 12))
    images = list(series_images(volume))
    images[1].RescaleIntercept, images[1].PixelData = -1000, (volume.voxels[1] + 1000).tobytes()
    save_images([multiframe([images[index] for index in (3, 0, 4, 1, 2)])], tmp_path)
    assert_same_volume(read_scan(tmp_path / "slice0000.dcm").volume, volume)


def test_the_real_tilted_series_matches_its_published_geometry(real_data):
    volume = read_scan(real_data / "ct/ge-tilted").volume
    assert volume.geometry.tilt_degrees == pytest.approx(18.5, abs=0.01)
    assert np.diff(volume.geometry.depths_mm) == pytest.approx([4] * 13 + [1.08] + [7] * 13, abs=0.01)
    assert volume.voxels[0, 0, 0] == -1000
    assert not (volume.notes or volume.marks)
