import gzip
import shlex
from dataclasses import replace

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image

from medclust_gui.ct.volume import Volume
from medclust_gui.formats.ct.colour_tables import ITK_SNAP_NAME, SLICER_NAME, write_colour_tables
from medclust_gui.formats.ct.label_maps import write_label_maps
from medclust_gui.formats.ct.masks import read_mask
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.scans import read_scan, scan_digest
from medclust_gui.jobs.errors import FileError
from tests.formats.ct.dicom_builder import gantry, labels_of, noise, positions, write_series
from tests.formats.ct.nifti_builder import nifti_image, write_nifti
from tests.formats.ct.reorder import ORDERS, assert_same_volume, stored_as

UNEVEN = np.r_[np.arange(7) * 4.0, 25 + np.arange(6) * 7.0]


def export(scan, folder, **options):
    return write_label_maps(scan, {"labels.nii.gz": labels_of(scan.volume.voxels)}, folder, **options)


def open_with_simpleitk(folder):
    """The labels, once they are known to lie exactly on the CT beside them."""
    labels, ct = (sitk.ReadImage(folder / name) for name in ("labels.nii.gz", "ct.nii"))
    assert labels.IsSameImageGeometryAs(ct)
    np.testing.assert_array_equal(sitk.GetArrayFromImage(labels), labels_of(sitk.GetArrayFromImage(ct)))
    return labels


def test_a_regular_series_is_not_resampled(tmp_path):
    scan = read_scan(write_series(noise(), tmp_path / "in"))
    assert export(scan, tmp_path) == ()
    theirs = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(tmp_path / "in")))
    assert open_with_simpleitk(tmp_path).IsSameImageGeometryAs(theirs)
    assert_same_volume(read_scan(tmp_path / "ct.nii").volume, scan.volume)


@pytest.mark.parametrize(
    ("depths", "tilt", "said"),
    [(np.arange(30) * 2.0, 25, "tilt of 25.0°"), (UNEVEN, 0, "even steps"), (UNEVEN, -18, "tilt of 18.0°; unevenly")],
)
def test_a_sphere_stays_a_sphere_of_the_same_volume_at_the_same_place(tmp_path, depths, tilt, said):
    geometry, centre, radius = gantry(depths, tilt, corner=(-35, -35, -30 + 35 * np.sin(np.radians(tilt)))), 0, 22
    inside = np.linalg.norm(positions(geometry, (0, 70, 70)) - centre, axis=-1) < radius
    scan = read_scan(write_series(Volume(np.where(inside, 31, -1000).astype(np.int16), geometry), tmp_path / "in"))
    (note,) = export(scan, tmp_path)
    assert said in note
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.Execute(open_with_simpleitk(tmp_path))
    (label,) = shapes.GetLabels()
    assert shapes.GetPhysicalSize(label) / 1000 == pytest.approx(geometry.millilitres(inside), rel=0.015)
    assert shapes.GetPhysicalSize(label) == pytest.approx(4 / 3 * np.pi * radius**3, rel=0.04)
    assert shapes.GetCentroid(label) == pytest.approx([centre] * 3, abs=0.6)
    assert shapes.GetEquivalentEllipsoidDiameter(label) == pytest.approx([2 * radius] * 3, rel=0.04)


def test_an_image_keeps_its_values_on_the_label_grid(tmp_path):
    scan = Scan(noise(gantry(UNEVEN, 15)))
    write_label_maps(scan, {"prior.nii.gz": scan.volume.voxels}, tmp_path)
    prior, ct = (np.asarray(nib.load(tmp_path / name).dataobj) for name in ("prior.nii.gz", "ct.nii"))
    np.testing.assert_array_equal(prior, ct, strict=True)


def test_a_hole_stays_empty(tmp_path):
    (note,) = export(Scan(noise(gantry([0, 5, 10, 15, 30, 35]))), tmp_path)
    assert "left empty" in note
    filled = sitk.GetArrayFromImage(open_with_simpleitk(tmp_path)).any(axis=(1, 2))
    assert filled.tolist() == [True] * 4 + [False] * 2 + [True] * 2


@pytest.mark.parametrize("order", ORDERS[::5])
@pytest.mark.parametrize("kind", [nib.Nifti1Image, nib.Nifti2Image])
def test_a_nifti_gets_its_own_shape_and_affine_under_a_fresh_header(tmp_path, order, kind):
    plain = nifti_image(stored_as(noise(), *order))
    source = kind(plain.get_fdata()[..., None] * 2, plain.affine)
    source.header.set_slope_inter(0.5, 0)
    source.header["descrip"] = source.header["aux_file"] = b"Testperson"
    source.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"Testperson"))
    nib.save(source, tmp_path / "in.nii")
    assert export(read_scan(tmp_path / "in.nii"), tmp_path / "out") == ()
    labels, source = nib.load(tmp_path / "out/labels.nii.gz"), nib.load(tmp_path / "in.nii")
    np.testing.assert_array_equal(labels.affine, source.affine)
    np.testing.assert_array_equal(np.asarray(labels.dataobj), labels_of(source.get_fdata()), strict=True)
    assert b"Testperson" not in gzip.decompress((tmp_path / "out/labels.nii.gz").read_bytes())


@pytest.mark.parametrize("lean", [0, 0.2])
def test_a_sheared_nifti_also_gets_an_orthogonal_copy(tmp_path, lean):
    geometry = gantry(np.arange(6) * 5.0, 15)
    volume = noise(replace(geometry, row_step=geometry.row_step + lean * geometry.column_step))
    (note,) = export(read_scan(write_nifti(volume, tmp_path / "in.nii")), tmp_path)
    assert "orthogonal" in note
    np.testing.assert_array_equal(nib.load(tmp_path / "labels.nii.gz").affine, nib.load(tmp_path / "in.nii").affine)
    copy = open_with_simpleitk(tmp_path / "orthogonal")
    places = positions(volume.geometry, volume.voxels.shape).reshape(-1, 3)
    found = [copy[copy.TransformPhysicalPointToIndex(place.tolist())] for place in places]
    assert np.mean(found == labels_of(volume.voxels).ravel()) > (0.6 if lean else 0.999)


def test_labels_of_a_picture_claim_no_size_or_side(tmp_path):
    Image.fromarray(np.arange(12, dtype=np.uint8).reshape(3, 4)).save(tmp_path / "a.png")
    export(read_scan(tmp_path / "a.png"), tmp_path / "out")
    labels = nib.load(tmp_path / "out/labels.nii.gz")
    assert (labels.header["qform_code"], labels.header["sform_code"], labels.header["xyzt_units"]) == (0, 0, 0)
    np.testing.assert_array_equal(labels.dataobj[..., 0].T, labels_of(np.arange(12).reshape(3, 4)))


def test_headers_carry_marks_and_no_identity_and_labels_are_not_taken_for_a_scan(tmp_path):
    scan = read_scan(write_series(replace(noise(), synthetic=True), tmp_path / "in", ConvolutionKernel="BONE"))
    export(scan, tmp_path / "out", marks=["DRAFT"])
    assert (
        nib.load(tmp_path / "out/labels.nii.gz").header["descrip"] == b"MedClust labels; DRAFT; bone kernel; synthetic"
    )
    assert b"Testperson" not in (tmp_path / "out/ct.nii").read_bytes()
    assert read_scan(tmp_path / "out").volume.marks == ("bone kernel", "synthetic")
    with pytest.raises(FileError, match="label map"):
        read_scan(tmp_path / "out/labels.nii.gz")


def test_a_free_text_name_stays_one_field(tmp_path):
    write_colour_tables([(8, 'Old "scar"\n# ödem', (1, 2, 3)), (2, "CSF", (4, 5, 6))], tmp_path)
    slicer, snap = ((tmp_path / name).read_text("utf-8").splitlines() for name in (SLICER_NAME, ITK_SNAP_NAME))
    assert [line.split() for line in slicer[-2:]] == [
        ["2", "CSF", "4", "5", "6", "255"],
        ["8", "Old_'scar'_#_ödem", "1", "2", "3", "255"],
    ]
    assert shlex.split(snap[-1]) == ["8", "1", "2", "3", "1", "1", "1", "Old 'scar' # ödem"]


def test_the_real_tilted_series_keeps_every_labels_volume(real_data, tmp_path):
    scan = read_scan(real_data / "ct/ge-tilted")
    export(scan, tmp_path)
    image, acquired = sitk.ReadImage(tmp_path / "labels.nii.gz"), labels_of(scan.volume.voxels)
    exported = sitk.GetArrayViewFromImage(image)
    for value in range(1, 8):
        millilitres = np.count_nonzero(exported == value) * np.prod(image.GetSpacing()) / 1000
        assert millilitres == pytest.approx(scan.volume.geometry.millilitres(acquired == value), rel=0.005)


@pytest.mark.parametrize(("depths", "tilt"), [(UNEVEN, 18), (np.arange(8) * 5.0, -20), ([0, 5, 10, 15, 30, 35], 0)])
def test_our_own_ct_reads_back_as_its_source_and_gets_labels_on_its_own_grid(tmp_path, depths, tilt):
    source = Scan(noise(gantry(depths, tilt)))
    export(source, tmp_path)
    again = read_scan(tmp_path / "ct.nii")
    assert scan_digest(again) == scan_digest(source)
    export(again, tmp_path / "again")
    first, second = (nib.load(folder / "labels.nii.gz") for folder in (tmp_path, tmp_path / "again"))
    np.testing.assert_array_equal(first.affine, second.affine)
    np.testing.assert_array_equal(first.dataobj, second.dataobj)
    np.testing.assert_array_equal(read_mask(tmp_path / "labels.nii.gz", again)[0], labels_of(source.volume.voxels))


def test_the_record_of_its_slices_is_ignored_once_another_program_has_moved_it(tmp_path):
    export(Scan(noise(gantry(np.arange(8) * 5.0, 20))), tmp_path)
    image = nib.load(tmp_path / "ct.nii")
    nib.save(nib.Nifti1Image(image.dataobj, np.diag([2, 2, 1, 1]) @ image.affine, image.header), tmp_path / "b.nii")
    assert read_scan(tmp_path / "b.nii").volume.geometry.pixel_mm == pytest.approx((1.9, 2), abs=0.1)


def test_slices_that_any_program_repeated_are_analysed_once(tmp_path):
    volume = noise()
    thin = Volume(volume.voxels.repeat(5, axis=0), gantry(np.arange(30) - 2.0, pixel_mm=(0.8, 0.5)))
    scan = read_scan(write_nifti(thin, tmp_path / "thin.nii"))
    assert_same_volume(scan.volume, volume)
    export(scan, tmp_path)
    np.testing.assert_array_equal(np.asarray(nib.load(tmp_path / "labels.nii.gz").dataobj).T, labels_of(thin.voxels))


def test_blank_planes_inside_a_scan_are_missing_slices(tmp_path):
    volume = noise(gantry(np.arange(10) * 5.0))
    volume.voxels[[0, 4, 5]] = -1000
    scan = read_scan(write_nifti(volume, tmp_path / "a.nii"))
    assert scan.volume.geometry.holes.tolist() == [3]
    assert scan.volume.geometry.extents_mm == pytest.approx([5] * 8)
    export(scan, tmp_path)
    np.testing.assert_array_equal(np.asarray(nib.load(tmp_path / "labels.nii.gz").dataobj).T, labels_of(volume.voxels))
