"""Reading and exporting CT, beside SimpleITK and a plain highdicom script."""

import gzip
import shutil
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import highdicom as hd
import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom.sr.codedict import codes

from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.labels import LABEL_NAMES
from medclust_gui.ct.volume import Volume
from medclust_gui.formats.ct.dicom.seg import write_seg
from medclust_gui.formats.ct.label_maps import write_label_maps
from medclust_gui.formats.scans import read_scan
from tests.benchmarks.harness import Ratio, seconds
from tests.formats.ct.dicom_builder import compress, write_series
from tests.real_data import FOLDER

SEGMENTS = [(value, name, (128, 128, 128)) for value, name in LABEL_NAMES.items() if value]


def rings(slices):
    """Noisy rings of seven tissues in a padded scan circle, and their labels."""
    radius = np.hypot(*np.ogrid[-256:256, -256:256])
    labels = np.maximum(7 - radius // 30, 0).astype(np.uint8)
    plane = np.where(radius > 255, -2000, np.int16([-1000, 900, 8, 28, 38, 18, 70, 45])[labels]).astype(np.int16)
    voxels = plane + np.random.default_rng(0).integers(-5, 6, (slices, 512, 512), np.int16) * (radius <= 255)
    return Volume(voxels, regular_geometry(slices, 150 / slices, 0.45)), np.repeat(labels[None], slices, axis=0)


def simpleitk_series(folder):
    return sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))


def simpleitk_export(image, labels, folder):
    sitk.WriteImage(image, folder / "ct.nii")
    label_image = sitk.GetImageFromArray(labels)
    label_image.CopyInformation(image)
    sitk.WriteImage(label_image, folder / "labels.nii.gz")


def highdicom_seg(sources, labels, path):
    tissue = codes.SCT.Tissue
    segments = [hd.seg.SegmentDescription(int(value), name, tissue, tissue, "MANUAL") for value, name, _ in SEGMENTS]
    hd.seg.Segmentation(sources, labels, "BINARY", segments, hd.UID(), 1, hd.UID(), 1, *"abcd").save_as(path)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def reading(job, folder, goal=1):
    return Ratio(
        job, "SimpleITK", seconds(lambda: read_scan(folder), 5), seconds(lambda: simpleitk_series(folder), 5), goal
    )


def generated(slices, folder):
    volume, labels = rings(slices)
    source, size = write_series(volume, folder / "in"), f"512 × 512 × {slices}"
    yield reading(f"Read DICOM, {size}", source)
    scan, image = read_scan(source), simpleitk_series(source)
    sources = [pydicom.dcmread(path, stop_before_pixels=True) for path in sorted(source.iterdir())]

    def our_nifti():
        write_label_maps(scan, {"labels.nii.gz": labels}, folder / "ours")

    def our_seg():
        write_seg(scan, labels, SEGMENTS, folder / "ours.dcm")

    theirs = seconds(lambda: simpleitk_export(image, labels, folder))
    yield Ratio(f"Write NIfTI labels and CT, {size}", "SimpleITK", seconds(our_nifti), theirs, 2)
    theirs = seconds(lambda: highdicom_seg(sources, labels, folder / "theirs.dcm"))
    yield Ratio(f"Write DICOM SEG, {size}", "highdicom script", seconds(our_seg), theirs, 2)
    packed = folder / "packed.nii.gz"  # ITK would read an unpacked file of the same name instead
    packed.write_bytes(gzip.compress((folder / "ct.nii").read_bytes(), compresslevel=1))
    theirs = seconds(lambda: sitk.ReadImage(packed))
    yield Ratio(f"Read .nii.gz, {size}", "SimpleITK", seconds(lambda: read_scan(packed)), theirs, 1)
    if slices > 100:
        for job, work, budget in (
            ("reading", lambda: read_scan(source), 3),
            ("SEG", our_seg, 0.5),
            ("NIfTI", our_nifti, 0.5),
        ):
            yield Ratio(f"Memory, {job}, {size}", "budget", peak_bytes(work) / labels.size, budget, 1, "bytes/voxel")


def measure():
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    for slices in (30, 300):
        with TemporaryDirectory() as folder:
            yield from generated(slices, Path(folder))
    if FOLDER.is_dir():
        yield reading("Read DICOM, ge-tilted", FOLDER / "ct/ge-tilted")
        yield reading("Read JPEG Lossless DICOM, cq500-0", FOLDER / "ct/cq500-0", 2)
        for name, codec in {"JPEG-LS": "JPEGLSLossless", "JPEG 2000": "JPEG2000Lossless", "RLE": "RLELossless"}.items():
            with TemporaryDirectory() as folder:
                for path in (FOLDER / "ct/ge-tilted").iterdir():
                    compress(shutil.copyfile(path, Path(folder, path.name)), codec)
                yield reading(f"Read {name} DICOM, ge-tilted", folder, 2)
