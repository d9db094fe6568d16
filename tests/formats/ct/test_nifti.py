from dataclasses import replace

import nibabel as nib
import numpy as np
import pytest

from medclust_gui.formats.scans import list_series, read_scan
from medclust_gui.jobs.errors import FileError
from tests.formats.ct.dicom_builder import gantry, noise
from tests.formats.ct.nifti_builder import nifti_image, write_nifti
from tests.formats.ct.reorder import ORDERS, assert_same_volume, stored_as

VOLUME = noise()


@pytest.fixture
def read(tmp_path):
    def saved_and_read(image):
        nib.save(image, tmp_path / "scan.nii.gz")
        return read_scan(tmp_path / "scan.nii.gz").volume

    return saved_and_read


@pytest.mark.parametrize("order", ORDERS)
def test_any_axis_order_of_a_sheared_scan(read, order):
    volume = noise(gantry(np.arange(4) * 5.0, 25, (0.8, 0.5)))
    assert_same_volume(read(nifti_image(stored_as(volume, *order))), volume)


def test_the_patients_left_is_on_the_right_of_the_picture(read):
    data = np.zeros((9, 9, 9), np.int16)
    data[0, 8, 8] = 100  # in RAS: leftmost, frontmost, topmost
    assert read(nib.Nifti1Image(data, np.eye(4))).voxels[8, 0, 8] == 100


@pytest.mark.parametrize("kind", [nib.Nifti1Image, nib.Nifti2Image])
@pytest.mark.parametrize("dtype", [np.int16, np.int32, np.float32, np.float64])
def test_versions_and_types(read, kind, dtype):
    assert_same_volume(read(nifti_image(VOLUME, dtype, kind)), VOLUME)


def test_big_endian_with_an_extension_and_only_a_qform(read):
    plain = nifti_image(VOLUME)
    image = nib.Nifti1Image(plain.dataobj, None, nib.Nifti1Header(endianness=">"))
    image.set_qform(plain.affine, 1)
    image.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"a remark"))
    assert_same_volume(read(image), VOLUME)


def test_slope_and_intercept_are_applied_once(read):
    image = nifti_image(replace(VOLUME, voxels=(VOLUME.voxels + 1024) * 2), np.uint16)
    image.header.set_slope_inter(0.5, -1024)
    assert_same_volume(read(image), VOLUME)


@pytest.mark.parametrize(("unit", "scale"), [("meter", 1e-3), ("micron", 1e3)])
def test_units(read, unit, scale):
    plain = nifti_image(VOLUME)
    image = nib.Nifti1Image(plain.dataobj, np.diag([scale] * 3 + [1]) @ plain.affine)
    image.header.set_xyzt_units(unit, "sec")
    assert_same_volume(read(image), VOLUME)


def test_a_header_that_names_metres_but_holds_millimetres_is_refused(read):
    image = nifti_image(VOLUME)
    image.header.set_xyzt_units("meter")
    with pytest.raises(FileError, match="voxel size"):
        read(image)


@pytest.mark.parametrize("shape", [(9, 7), (9, 7, 1), (9, 7, 1, 1, 1)])
def test_one_slice_takes_its_thickness_from_the_header(read, shape):
    volume = read(nib.Nifti1Image(np.zeros(shape, np.int16), np.diag([-0.5, -0.5, 4, 1])))
    assert volume.voxels.shape == (1, 7, 9)
    assert volume.geometry.voxel_ml == pytest.approx([0.001])


def test_no_orientation_claims_no_side_but_keeps_its_size(read):
    image = nib.Nifti1Image(VOLUME.voxels.T, None)
    image.header.set_zooms((0.5, 0.8, 5))
    volume = read(image)
    assert (volume.sided, volume.calibrated) == (False, True)
    assert volume.geometry.voxel_ml == pytest.approx(VOLUME.geometry.voxel_ml)
    assert "left and right unknown" in volume.notes[0]


@pytest.mark.parametrize("mirror", [[-1, 1, 1, 1], [-1, -1, 1, 1]])
def test_orientations_that_disagree_about_left_claim_no_side(read, mirror):
    image = nifti_image(VOLUME)
    image.header.set_qform(image.affine @ np.diag(mirror), 1)
    assert not read(image).sided


def test_nan_and_padding_become_air(read):
    data = np.tile(np.float32([np.nan, -3024, -3.4e38, 29.6]), (3, 3, 1)).T
    assert read(nib.Nifti1Image(data, np.diag([-1, -1, 1, 1]))).voxels[0, 0].tolist() == [-1000, -1000, -1000, 30]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (np.zeros((4, 4, 4, 3), np.int16), "3 volumes"),
        (np.zeros((4, 4, 4), np.complex64), "complex"),
        (np.zeros((1, 9, 9), np.int16), "coronal or sagittal"),
        (np.linspace(0, 1e5, 64).reshape(4, 4, 4), "cannot be Hounsfield"),
        (np.linspace(-3e4, 100, 64).reshape(4, 4, 4), "cannot be Hounsfield"),
    ],
)
def test_what_is_not_a_ct_volume(read, data, cause):
    with pytest.raises(FileError, match=cause):
        read(nib.Nifti1Image(data, np.eye(4)))


def test_several_in_a_folder_must_be_chosen_between_and_a_damaged_one_blocks_no_other(tmp_path):
    write_nifti(noise(seed=1), tmp_path / "a.nii")
    write_nifti(VOLUME, tmp_path / "b.nii")
    (tmp_path / "c.nii").write_bytes(b"no")
    with pytest.raises(FileError, match="whose they are"):
        read_scan(tmp_path)
    assert_same_volume(read_scan(tmp_path, "2").volume, VOLUME)
    assert "not a NIfTI" in list_series(tmp_path)[2].problem


TEMPLATE = np.array([[1.1, 0.05, 0, 3], [-0.04, 1.12, 0.2, -9], [0, -0.2, 1.15, 4], [0, 0, 0, 1]])


def with_forms(sform, sform_code, qform_code):
    """`sform` makes the sform from the true affine. The qform and pixdim are true."""
    affine, image = nifti_image(VOLUME).affine, nib.Nifti1Image(VOLUME.voxels.T, None)
    image.header.set_qform(affine, qform_code)
    image.header.set_sform(sform(affine), sform_code)
    return image


@pytest.mark.parametrize("code", [1, 2, 4])
@pytest.mark.parametrize("sform", [TEMPLATE.__matmul__, lambda _: np.eye(4)])
def test_the_scanners_qform_outweighs_a_stretched_or_identity_sform(read, sform, code):
    volume = read(with_forms(sform, code, 1))
    assert_same_volume(volume, VOLUME)
    assert volume.sided
    assert "sform disagrees" in volume.notes[0]


@pytest.mark.parametrize(("sform", "sided"), [(TEMPLATE.__matmul__, True), (lambda _: np.eye(4), False)])
def test_without_a_qform_the_size_comes_from_pixdim(read, tmp_path, sform, sided):
    image = with_forms(sform, 2, 0)
    volume = read(image)
    assert volume.geometry.voxel_ml == pytest.approx(VOLUME.geometry.voxel_ml)
    assert volume.sided == sided
    as_signed = list_series(tmp_path, edition=1)[0].read().volume
    assert as_signed.geometry.voxel_ml[0] == pytest.approx(np.linalg.det(image.header.get_sform()) / 1000)


@pytest.mark.parametrize("qform_code", [0, 1])
def test_a_qform_and_pixdim_left_at_their_defaults_do_not_outweigh_the_sform(read, qform_code):
    image = with_forms(lambda affine: affine, 2, 0)
    image.header.set_qform(np.eye(4), qform_code)
    assert_same_volume(read(image), VOLUME)
    assert read(image).sided


def test_a_scan_that_was_resampled_to_a_template_says_so(read):
    assert "template's space" in read(with_forms(lambda affine: affine, 4, 4)).notes[0]


def test_a_thick_slice_scan_saved_with_no_geometry_at_all_claims_no_side(read):
    volume = read(nib.Nifti1Image(np.zeros((256, 256, 28), np.int16), np.eye(4)))
    assert not volume.sided
    assert "every volume is wrong" in volume.notes[1]


def test_signed_values_cast_to_unsigned_are_put_back(read):
    volume = replace(VOLUME, voxels=np.where(VOLUME.voxels < 200, -1000, VOLUME.voxels))
    assert_same_volume(read(nifti_image(volume, np.uint16)), volume)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-2.5, 4)])
def test_normalised_values_are_named_as_they_are(read, low, high):
    with pytest.raises(FileError, match=f"run from {low} to {high} "):
        read(nib.Nifti1Image(np.linspace(low, high, 64).reshape(4, 4, 4), np.eye(4)))
