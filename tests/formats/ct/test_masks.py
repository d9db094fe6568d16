from dataclasses import replace

import highdicom as hd
import nibabel as nib
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydicom.sr.codedict import codes

from medclust_gui.formats.ct.colour_tables import write_colour_tables
from medclust_gui.formats.ct.dicom.seg import write_seg
from medclust_gui.formats.ct.label_maps import write_label_maps
from medclust_gui.formats.ct.masks import read_mask
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.scans import read_scan
from medclust_gui.jobs.errors import FileError
from tests.formats.ct.dicom_builder import gantry, labels_of, noise, write_series
from tests.formats.ct.nifti_builder import nifti_image, write_nifti
from tests.formats.ct.reorder import ORDERS, stored_as

VOLUME = noise(gantry(np.arange(6) * 5.0), (16, 24))
LABELS = labels_of(VOLUME.voxels)
MASK = replace(VOLUME, voxels=LABELS)


@given(st.integers(-30, 30), st.lists(st.sampled_from([2.5, 4.0, 5.0, 7.0]), max_size=8))
def test_our_own_resampled_export_comes_back_exactly(tmp_path_factory, tilt, steps):
    scan, folder = Scan(noise(gantry(np.cumsum([0, *steps]), tilt))), tmp_path_factory.mktemp("out")
    labels = labels_of(scan.volume.voxels)
    write_label_maps(scan, {"labels.nii.gz": labels}, folder)
    np.testing.assert_array_equal(read_mask(folder / "labels.nii.gz", scan)[0], labels, strict=True)


def test_only_our_tissue_labels_get_our_names(tmp_path):
    labels = np.where(LABELS > 3, 9, 1).astype(np.uint8)
    write_label_maps(Scan(VOLUME), {"labels.nii.gz": labels, "infarct-upper.nii.gz": labels}, tmp_path)
    write_colour_tables([(9, "Old scar", (0, 0, 0))], tmp_path)
    assert read_mask(tmp_path / "labels.nii.gz", Scan(VOLUME))[1] == {1: "Skull", 9: "Old scar"}
    assert read_mask(tmp_path / "infarct-upper.nii.gz", Scan(VOLUME))[1] == {1: "Label 1", 9: "Label 9"}


@pytest.mark.parametrize("order", ORDERS[::7])
def test_a_float_mask_in_any_axis_order(tmp_path, order):
    path = write_nifti(stored_as(MASK, *order), tmp_path / "mask.nii", dtype=np.float32)
    np.testing.assert_array_equal(read_mask(path, Scan(VOLUME))[0], LABELS)


def test_a_cropped_finer_mask(tmp_path):
    finer = replace(
        MASK, voxels=LABELS[2:4, 4:10, 3:].repeat(5, axis=0), geometry=gantry(np.arange(10.0), corner=(-17, -21, 18))
    )
    expected = np.zeros_like(LABELS)
    expected[2:4, 4:10, 3:] = LABELS[2:4, 4:10, 3:]
    np.testing.assert_array_equal(read_mask(write_nifti(finer, tmp_path / "a.nii"), Scan(VOLUME))[0], expected)


def test_masks_that_are_not_of_this_scan(tmp_path):
    elsewhere = gantry(np.arange(6) * 5.0, corner=(-20, -25, 25))
    for voxels in (LABELS, LABELS * 0):
        with pytest.raises(FileError, match="not of this scan"):
            read_mask(write_nifti(replace(MASK, voxels=voxels, geometry=elsewhere), tmp_path / "a.nii"), Scan(VOLUME))
    in_air = replace(VOLUME, voxels=np.full_like(VOLUME.voxels, -1000), geometry=gantry(np.arange(6) * 5.0 + 1))
    with pytest.raises(FileError, match="outside the scanned head"):
        read_mask(write_nifti(MASK, tmp_path / "a.nii"), Scan(in_air))
    other = read_scan(write_series(VOLUME, tmp_path / "other", "other", PatientID="B"))
    write_seg(other, LABELS, [(5, "Infarct", (0, 0, 0))], tmp_path / "seg.dcm")
    with pytest.raises(FileError, match="another scan"):
        read_mask(tmp_path / "seg.dcm", read_scan(write_series(VOLUME, tmp_path / "in")))


def test_what_is_not_a_mask(tmp_path):
    nib.save(nib.Nifti1Image(LABELS.T, None), tmp_path / "nowhere.nii")
    (tmp_path / "notes.txt").write_text("infarct")
    for path, cause in (
        (write_nifti(VOLUME, tmp_path / "ct.nii"), "not a mask"),
        (write_nifti(replace(MASK, voxels=LABELS / 7), tmp_path / "odds.nii", dtype=np.float32), "not a mask"),
        (write_series(VOLUME, tmp_path / "in") / "series0000.dcm", "not a segmentation"),
        (tmp_path / "nowhere.nii", "no orientation"),
        (tmp_path / "notes.txt", "neither"),
    ):
        with pytest.raises(FileError, match=cause):
            read_mask(path, Scan(VOLUME))


def test_labels_of_a_picture_come_back(tmp_path):
    Image.fromarray(LABELS[0]).save(tmp_path / "a.png")
    scan = read_scan(tmp_path / "a.png")
    write_label_maps(scan, {"labels.nii.gz": LABELS[:1]}, tmp_path)
    np.testing.assert_array_equal(read_mask(tmp_path / "labels.nii.gz", scan)[0], LABELS[:1])


def foreign_seg(folder, pixels, kind, **options):
    sources = [pydicom.dcmread(path) for path in sorted(write_series(VOLUME, folder / "in").iterdir())]
    segments = [
        hd.seg.SegmentDescription(1, "Stroke", codes.SCT.Tissue, codes.SCT.Lesion, "MANUAL"),
        hd.seg.SegmentDescription(2, "WM", codes.SCT.Tissue, codes.SCT.WhiteMatter, "MANUAL"),
    ]
    seg = hd.seg.Segmentation(sources, pixels, kind, segments, hd.UID(), 1, hd.UID(), 1, "a", "b", "c", "d", **options)
    seg.save_as(folder / "seg.dcm")
    return read_mask(folder / "seg.dcm", read_scan(folder / "in"))


@pytest.mark.parametrize(
    ("kind", "syntax"),
    [
        ("BINARY", pydicom.uid.ImplicitVRLittleEndian),
        ("FRACTIONAL", pydicom.uid.ExplicitVRLittleEndian),
        ("LABELMAP", pydicom.uid.RLELossless),
    ],
)
def test_segs_of_another_program(tmp_path, kind, syntax):
    drawn = LABELS % 3
    drawn[[0, 3]] = 0
    labels, names = foreign_seg(tmp_path, drawn, kind, transfer_syntax_uid=syntax)
    assert names == {8: "Stroke", 3: "WM"}
    np.testing.assert_array_equal(labels, np.array([0, 8, 3])[drawn])


def test_the_smaller_of_overlapping_segments_shows(tmp_path):
    labels, _ = foreign_seg(tmp_path, np.stack([LABELS == 5, LABELS >= 0], axis=-1), "BINARY")
    np.testing.assert_array_equal(labels, np.where(LABELS == 5, 8, 3))


def test_a_seg_on_slices_twice_as_thick_covers_both_of_the_scans(tmp_path):
    drawn = LABELS[::2] % 3
    placing = {
        "plane_positions": [hd.PlanePositionSequence("PATIENT", [-20, -25, depth]) for depth in (12.5, 22.5, 32.5)],
        "pixel_measures": hd.PixelMeasuresSequence([1, 1], 10, 10),
    }
    labels, _ = foreign_seg(tmp_path, drawn, "BINARY", **placing)
    np.testing.assert_array_equal(labels, np.array([0, 8, 3])[drawn].repeat(2, axis=0))


@pytest.mark.parametrize(("depths", "tilt"), [(np.arange(6) * 5.0, 20), ([0, 3, 6, 13, 20, 27], 0)])
@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("part", [np.s_[:, :, :], np.s_[3:20, 2:9, 1:5]])
def test_a_mask_drawn_through_itk_lands_on_the_voxels_that_were_painted(tmp_path, depths, tilt, direction, part):
    scan = read_scan(folder := write_series(replace(VOLUME, geometry=gantry(depths, tilt)), tmp_path / "in"))
    series = sitk.ReadImage(sorted(map(str, folder.iterdir()))[::direction])
    mask = sitk.GetImageFromArray(labels_of(sitk.GetArrayFromImage(series)))
    mask.CopyInformation(series)
    sitk.WriteImage(mask[part], tmp_path / "mask.nii.gz")
    kept = np.zeros(LABELS.shape, bool)
    kept[::direction][part[::-1]] = True
    np.testing.assert_array_equal(read_mask(tmp_path / "mask.nii.gz", scan)[0], LABELS * kept)


@pytest.mark.parametrize("form", ["get_sform", "get_qform"])
def test_a_mask_may_keep_either_form_of_a_registered_scan(tmp_path, form):
    image = nib.Nifti1Image(VOLUME.voxels.T, None)
    image.header.set_qform(nifti_image(VOLUME).affine, "scanner")
    image.header.set_sform(np.diag([1.2, 1.1, 1.3, 1]) @ image.header.get_qform(), "mni")
    nib.save(image, tmp_path / "ct.nii")
    nib.save(nib.Nifti1Image(LABELS.T, getattr(image.header, form)()), tmp_path / "mask.nii")
    np.testing.assert_array_equal(read_mask(tmp_path / "mask.nii", read_scan(tmp_path / "ct.nii"))[0], LABELS)
