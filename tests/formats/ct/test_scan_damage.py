"""Damaged or oversized input ends in a clear message or the right result."""

import shutil
import struct
import tracemalloc
import zipfile
import zlib

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image
from pydicom.uid import DeflatedExplicitVRLittleEndian

from medclust_gui.formats.ct import files as scan_files
from medclust_gui.formats.ct.dicom import header
from medclust_gui.formats.ct.dicom.seg import write_seg
from medclust_gui.formats.ct.masks import read_mask
from medclust_gui.formats.scans import read_scan, scan_digest
from medclust_gui.jobs.errors import FileError
from tests.formats.ct.dicom_builder import (
    compress,
    gantry,
    labels_of,
    multiframe,
    noise,
    save_images,
    series_images,
    write_series,
)
from tests.formats.ct.nifti_builder import itk_image, write_nifti

TRIALS = 60
VOLUME = noise(gantry(np.arange(4) * 5.0, 10), (12, 12))

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")


def dicom(folder, codec=None):
    path = write_series(VOLUME, folder) / "series0003.dcm"
    if codec:
        compress(path, codec)
    return folder, path


def picture(folder, name):
    Image.fromarray(VOLUME.voxels[0].astype(np.uint8)).save(folder / name)
    return folder / name, folder / name


def by_itk(folder, name, packed=False):
    sitk.WriteImage(itk_image(noise(size=(12, 12))), folder / name, packed)
    return folder / name, folder / name


def zipped(folder):
    shutil.make_archive(folder / "a", "zip", write_series(VOLUME, folder / "in"))
    return folder / "a.zip", folder / "a.zip"


# Each gives the path to open and the file to damage.
FORMATS = {
    "DICOM": dicom,
    "JPEG DICOM": lambda folder: dicom(folder, "JPEGLosslessProcess14_1"),
    "multi-frame": lambda f: (save_images([multiframe(list(series_images(VOLUME)))], f), f / "slice0000.dcm"),
    "NIfTI": lambda folder: [write_nifti(VOLUME, folder / "a.nii")] * 2,
    "NRRD": lambda folder: by_itk(folder, "a.nrrd"),
    "packed MetaImage": lambda folder: by_itk(folder, "a.mha", packed=True),
    "JPEG": lambda folder: picture(folder, "a.jpg"),
    "TIFF": lambda folder: picture(folder, "a.tif"),
    "packed NIfTI": lambda folder: [write_nifti(VOLUME, folder / "a.nii.gz")] * 2,
    "PNG": lambda folder: picture(folder, "a.png"),
    "zip": zipped,
}
WITH_CHECKSUMS = ("packed NIfTI", "PNG", "zip")


def truncations(sound):
    return [sound[:length] for length in np.random.default_rng(0).integers(0, len(sound), TRIALS)]


def corruptions(sound):
    random = np.random.default_rng(0)
    return [sound[:at] + random.bytes(2) + sound[at + 2 :] for at in random.integers(0, len(sound) - 2, TRIALS)]


def survivors(path, versions, read):
    """What was read of each damaged version that was not refused."""
    results = []
    for version in versions(path.read_bytes()):
        path.write_bytes(version)
        try:
            results.append(read())
        except FileError as error:
            assert str(path.parent) in str(error)
            assert "Testperson" not in error.cause
    assert len(results) < TRIALS
    return results


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_cut_short_is_never_misread(tmp_path, name):
    source, path = FORMATS[name](tmp_path)
    right = scan_digest(read_scan(source))
    for scan in survivors(path, truncations, lambda: read_scan(source)):
        assert scan_digest(scan) == right


@pytest.mark.parametrize("name", FORMATS)
def test_corruption_is_caught_wherever_the_format_can_show_it(tmp_path, name):
    source, path = FORMATS[name](tmp_path)
    right = read_scan(source)
    for scan in survivors(path, corruptions, lambda: read_scan(source)):
        if name in WITH_CHECKSUMS:
            assert scan_digest(scan) == scan_digest(right)
        assert scan.volume.voxels.shape == right.volume.voxels.shape or scan.volume.notes


@pytest.mark.parametrize("versions", [truncations, corruptions])
def test_a_damaged_seg(tmp_path, versions):
    scan, path = read_scan(write_series(VOLUME, tmp_path / "in")), tmp_path / "seg.dcm"
    labels = labels_of(VOLUME.voxels) % 3
    write_seg(scan, labels, [(1, "Skull", (0, 0, 0)), (2, "CSF", (0, 0, 0))], path)
    for read, _ in survivors(path, versions, lambda: read_mask(path, scan)):
        assert read.shape == labels.shape if versions is corruptions else np.array_equal(read, labels)


def test_a_damaged_slice_is_named(tmp_path):
    folder, path = dicom(tmp_path)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(FileError, match=r"series0003\.dcm: it is cut short"):
        read_scan(folder)


def test_damage_in_another_series_blocks_only_that_series(tmp_path):
    write_series(VOLUME, tmp_path)
    write_series(VOLUME, tmp_path, "other", Rows=13)
    assert read_scan(tmp_path).volume.notes == ("Damaged DICOM files of another series were left out.",)


def test_an_emptied_last_slice_is_mentioned(tmp_path):
    folder, path = dicom(tmp_path)
    path.write_bytes(b"")
    assert "A slice may be missing" in read_scan(folder).volume.notes[0]


def test_nothing_to_read(tmp_path):
    with pytest.raises(FileError, match="No such file"):
        read_scan(tmp_path / "absent")
    with pytest.raises(FileError, match="holds no DICOM"):
        read_scan(tmp_path)


def huge_nifti(folder):
    block = nib.Nifti1Header()
    block.set_data_shape((4000, 4000, 4000))
    (folder / "a.nii").write_bytes(block.binaryblock)


def huge_png(folder, side):
    sound, size = picture(folder, "a.png")[0].read_bytes(), b"IHDR" + struct.pack(">II5B", side, side, 8, 0, 0, 0, 0)
    (folder / "a.png").write_bytes(sound[:12] + size + struct.pack(">I", zlib.crc32(size)) + sound[33:])


def huge_zip(folder):
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr("a.dcm", b"")
        archive.filelist[0].file_size = 2**31


def deep_folder(folder):
    folder.joinpath(*"a" * 40).mkdir(parents=True)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (huge_nifti, "past the limit"),
        (huge_zip, "past the limit"),
        (lambda folder: huge_png(folder, 9000), "past the limit"),
        (lambda folder: huge_png(folder, 90000), "past the limit"),
        (lambda folder: write_series(VOLUME, folder, Rows=60000, Columns=60000), "past the limit"),
        (lambda folder: write_series(VOLUME, folder, Rows=8000, Columns=8000), "disagrees with its header"),
        (lambda folder: write_series(VOLUME, folder, NumberOfFrames=10**9), "the limit is"),
        (deep_folder, "nested more than 32"),
    ],
)
def test_oversized_input_is_refused_before_memory_is_taken(tmp_path, build, cause):
    build(tmp_path)
    tracemalloc.start()
    try:
        with pytest.raises(FileError, match=cause):
            read_scan(tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_limits_on_files_and_on_a_deflated_data_set(tmp_path, monkeypatch):
    image = next(series_images(VOLUME))
    image.file_meta.TransferSyntaxUID = DeflatedExplicitVRLittleEndian
    monkeypatch.setattr(header, "MAX_INFLATED_BYTES", 500)
    with pytest.raises(FileError, match="unpacks to more"):
        read_scan(save_images([image], tmp_path))
    monkeypatch.setattr(scan_files, "MAX_FILES", 3)
    with pytest.raises(FileError, match="more than 3 files"):
        read_scan(write_series(VOLUME, tmp_path))
