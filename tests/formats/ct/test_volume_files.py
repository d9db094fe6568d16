"""NRRD, MetaImage and header and image pairs, as other programs write them."""

import shutil
from dataclasses import replace

import nibabel as nib
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk

from medclust_gui.formats.ct.label_maps import write_label_maps
from medclust_gui.formats.ct.masks import read_mask
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.scans import read_scan
from medclust_gui.jobs.errors import FileError
from tests.formats.ct.dicom_builder import gantry, labels_of, noise
from tests.formats.ct.nifti_builder import itk_image, nifti_image
from tests.formats.ct.reorder import assert_same_volume, stored_as

VOLUME = noise()
LABELS = labels_of(VOLUME.voxels)
NAMES = ["a.nrrd", "a.nhdr", "a.mha", "a.mhd", "a.hdr"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("packed", [False, True])
def test_a_scan_its_label_map_and_a_mask_share_one_grid(tmp_path, name, packed):
    order, folder = ((2, 0, 1), (0, 2)), tmp_path / "in"
    folder.mkdir()
    sitk.WriteImage(image := itk_image(stored_as(VOLUME, *order)), folder / name, packed)
    sitk.WriteImage(itk_image(stored_as(replace(VOLUME, voxels=LABELS), *order)), folder / f"mask-{name}", packed)
    zipped = shutil.make_archive(tmp_path / "sent", "zip", folder)
    for path in (zipped, folder, *folder.glob("a.*")):
        scan = read_scan(path)
        assert_same_volume(scan.volume, VOLUME)
    assert scan.volume.sided
    assert set(scan.files) == set(folder.glob("a.*"))
    for over in (scan, Scan(VOLUME)):
        np.testing.assert_array_equal(read_mask(folder / f"mask-{name}", over)[0], LABELS)
    write_label_maps(scan, {"labels.nii.gz": LABELS}, tmp_path)
    labels = sitk.ReadImage(tmp_path / "labels.nii.gz")
    assert labels.IsSameImageGeometryAs(image, 1e-4, 1e-4)
    np.testing.assert_array_equal(sitk.GetArrayFromImage(labels), labels_of(sitk.GetArrayFromImage(image)))


@pytest.mark.parametrize(("space", "signs"), [("right-anterior-superior", [1, 1, 1]), ("LAS", [-1, 1, 1])])
def test_a_sheared_big_endian_nrrd_in_any_space(tmp_path, space, signs):
    volume = noise(gantry(np.arange(4) * 5.0, 20))
    columns = nifti_image(volume).affine[:3].T * signs
    header = {"space": space, "space directions": columns[:3], "space origin": columns[3], "encoding": "bzip2"}
    nrrd.write(str(tmp_path / "a.nrrd"), volume.voxels.T.astype(">f4"), header)
    assert_same_volume(read_scan(tmp_path / "a.nrrd").volume, volume)


def test_files_that_give_no_orientation_keep_their_size_and_claim_no_side(tmp_path):
    nrrd.write(str(tmp_path / "a.nrrd"), VOLUME.voxels.T, {"spacings": [0.5, 0.8, 5]})
    nib.save(nib.AnalyzeImage(VOLUME.voxels.T, np.diag([0.5, 0.8, 5, 1])), tmp_path / "b.hdr")
    header = "NDims = 3\nDimSize = 21 18 6\nElementSpacing = 0.5 0.8 5\nElementType = MET_SHORT\nHeaderSize = -1\n"
    (tmp_path / "c.mhd").write_text(header + "ElementDataFile = C:\\scans\\Ö.RAW\n", encoding="utf-8")
    (tmp_path / "ö.raw").write_bytes(b"prelude" + VOLUME.voxels.tobytes())
    for name in ("a.nrrd", "b.hdr", "c.mhd"):
        volume = read_scan(tmp_path / name).volume
        assert not volume.sided
        assert volume.geometry.voxel_ml == pytest.approx(VOLUME.geometry.voxel_ml)
        assert np.array_equal(np.sort(volume.voxels, axis=None), np.sort(VOLUME.voxels, axis=None))


@pytest.mark.parametrize("name", ["a.nhdr", "a.mhd", "a.hdr"])
def test_a_missing_data_file_is_named(tmp_path, name):
    sitk.WriteImage(itk_image(VOLUME), tmp_path / name)
    (data,) = set(tmp_path.iterdir()) - {tmp_path / name}
    data.unlink()
    with pytest.raises(FileError, match=f"{data.name}, is not beside it"):
        read_scan(tmp_path / name)


def test_a_header_reads_no_file_outside_its_folder(tmp_path):
    sitk.WriteImage(itk_image(VOLUME), tmp_path / "a.mhd")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.mhd").write_text((tmp_path / "a.mhd").read_text().replace("a.raw", "../a.raw"))
    with pytest.raises(FileError, match="not beside it"):
        read_scan(tmp_path / "in/a.mhd")


@pytest.mark.parametrize(("header", "cause"), [({}, "voxel size"), ({"encoding": "ascii"}, "as text")])
def test_a_nrrd_that_cannot_be_used_says_why(tmp_path, header, cause):
    nrrd.write(str(tmp_path / "a.nrrd"), VOLUME.voxels.T, header)
    with pytest.raises(FileError, match=cause):
        read_scan(tmp_path / "a.nrrd")


def test_a_slicer_segmentation_keeps_its_names_and_its_smaller_segment(tmp_path):
    columns = nifti_image(VOLUME).affine[:3].T
    header = {"space": "RAS", "space directions": np.r_[[[np.nan] * 3], columns[:3]], "space origin": columns[3]}
    for layer, name in enumerate(["Infarct", "Brain"]):
        header |= {f"Segment{layer}_Name": name, f"Segment{layer}_Layer": layer, f"Segment{layer}_LabelValue": 1}
    nrrd.write(str(tmp_path / "a.seg.nrrd"), np.uint8([LABELS.T == 5, LABELS.T > 2]), header)
    labels, names = read_mask(tmp_path / "a.seg.nrrd", Scan(VOLUME))
    assert names == {1: "Infarct", 2: "Brain"}
    np.testing.assert_array_equal(labels, np.select([LABELS == 5, LABELS > 2], [1, 2]))
    with pytest.raises(FileError, match="label map"):
        read_scan(tmp_path / "a.seg.nrrd")
