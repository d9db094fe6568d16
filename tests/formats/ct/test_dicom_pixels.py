"""Stored values become the right HU in every transfer syntax."""

import shutil
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid
from pydicom.encaps import encapsulate, generate_frames

from medclust_gui.formats.ct.dicom import decoder
from medclust_gui.formats.ct.dicom.header import read_image
from medclust_gui.formats.ct.dicom.lossless_jpeg import Ending, ending_of
from medclust_gui.formats.ct.dicom.pixels import stored_planes
from medclust_gui.formats.ct.files import ScanFile
from medclust_gui.formats.scans import list_series, read_scan
from medclust_gui.jobs.errors import FileError
from tests.formats.ct.dicom_builder import compress, gantry, multiframe, noise, save_images, series_images, write_series
from tests.formats.ct.reorder import assert_same_volume

CODECS = ["JPEGLosslessProcess14_1", "JPEGLSLossless", "JPEG2000Lossless", "RLELossless"]


def with_stored(folder, stored, **tags):
    image = next(series_images(noise(gantry([0]), stored.shape), **tags))
    image.PixelData = stored.tobytes()
    return read_scan(save_images([image], folder)).volume.voxels[0]


@pytest.mark.parametrize("codec", CODECS)
def test_compressed_series(tmp_path, codec):
    volume = noise(size=(40, 48))
    for path in write_series(volume, tmp_path).iterdir():
        compress(path, codec)
    assert_same_volume(read_scan(tmp_path).volume, volume)


def test_compressed_multi_frame(tmp_path):
    volume = noise()
    image = multiframe(list(series_images(volume)))
    image.compress(uid.RLELossless)
    assert_same_volume(read_scan(save_images([image], tmp_path)).volume, volume)


@pytest.mark.parametrize(
    "syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRBigEndian, uid.DeflatedExplicitVRLittleEndian]
)
def test_other_native_syntaxes(tmp_path, syntax):
    volume = noise()
    for index, image in enumerate(series_images(volume)):
        image.file_meta.TransferSyntaxUID = syntax
        image.PixelData = volume.voxels[index].astype("<i2" if syntax.is_little_endian else ">i2").tobytes()
        pydicom.dcmwrite(tmp_path / str(index), image, enforce_file_format=True)
    assert_same_volume(read_scan(tmp_path).volume, volume)


def test_old_files_with_no_preamble(tmp_path):
    volume = noise()
    for index, image in enumerate(series_images(volume)):
        del image.file_meta
        pydicom.dcmwrite(tmp_path / str(index), image, implicit_vr=True)
    assert_same_volume(read_scan(tmp_path).volume, volume)


@pytest.mark.parametrize(
    ("stored", "tags", "expected"),
    [
        (
            np.uint16([0, 1054, 0xF000 + 1054]),
            {"BitsStored": 12, "HighBit": 11, "RescaleIntercept": -1024},
            [-1024, 30, 30],
        ),
        (np.int16([30, 0x0FFF, 0x0C18]), {"BitsStored": 12, "HighBit": 11}, [30, -1, -1000]),
        (np.uint16([31768, 32798, 40000]), {"RescaleIntercept": -32768}, [-1000, 30, 7232]),
        (np.uint16([0, 10304, 20000]), {"RescaleSlope": 0.1, "RescaleIntercept": -1000}, [-1000, 30, 1000]),
        (np.int16([-2000, -32768, 1054]), {"RescaleIntercept": -1024}, [-1000, -1000, 30]),
    ],
)
def test_bits_sign_and_rescale(tmp_path, stored, tags, expected):
    signed = int(stored.dtype.kind == "i")
    assert with_stored(tmp_path, np.tile(stored, (2, 1)), PixelRepresentation=signed, **tags)[0].tolist() == expected


@pytest.mark.parametrize(("padding", "dtype"), [(0, np.int16), (4095, np.uint16), (63536, np.uint16)])
def test_declared_padding_becomes_air_only_outside_the_scan_circle(tmp_path, padding, dtype):
    stored = np.full((9, 9), padding, dtype)
    stored[1:-1, 1:-1] = 30
    stored[4, 4] = inside = min(padding, 4095)
    read = with_stored(tmp_path, stored, PixelPaddingValue=padding, PixelRepresentation=int(dtype is np.int16))
    assert read[4].tolist() == [-1000, 30, 30, 30, inside, 30, 30, 30, -1000]


def test_a_slice_that_lost_its_rescale_is_not_read_as_hu(tmp_path):
    images = list(series_images(noise(), RescaleIntercept=-1024))
    del images[2].RescaleIntercept
    with pytest.raises(FileError, match="Rescale Intercept"):
        read_scan(save_images(images, tmp_path))


def test_values_past_any_ct_are_refused_not_clipped(tmp_path):
    with pytest.raises(FileError, match="cannot be Hounsfield"):
        read_scan(write_series(noise(), tmp_path, RescaleSlope=100))


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("damage", ["header", "half"])
def test_a_slice_that_fails_to_decode_is_named_and_the_next_series_still_reads(tmp_path, codec, damage):
    volume = noise(gantry([0, 5]), size=(40, 48))
    path = write_series(volume, tmp_path) / "series0001.dcm"
    compress(path, codec)
    sound, image = path.read_bytes(), pydicom.dcmread(path)
    (frame,) = generate_frames(image.PixelData, number_of_frames=1)
    broken = frame[:4] + b"\xff" * 40 + frame[44:] if damage == "header" else frame[: len(frame) // 4 * 2] + b"\xff\xd9"
    image.PixelData = encapsulate([broken])
    image.save_as(path)
    with pytest.raises(FileError, match=r"series0001\.dcm.*compressed image"):
        read_scan(tmp_path)
    assert not list_series(tmp_path)[0].thumbnail().any()
    path.write_bytes(sound)
    assert_same_volume(read_scan(tmp_path).volume, volume)


@pytest.mark.parametrize(("bits", "signed"), [(12, 0), (12, 1), (16, 0), (16, 1)])
def test_lossless_jpeg_keeps_every_depth_and_sign_and_is_never_doubted(tmp_path, bits, signed):
    volume = noise(gantry(np.arange(16) * 5.0))
    stored = {"BitsStored": bits, "HighBit": bits - 1, "PixelRepresentation": signed}
    images = list(series_images(volume, RescaleIntercept=0 if signed else -1024, **stored))
    for image, plane in zip(images, volume.voxels, strict=True):
        image.PixelData = (plane - np.int16(image.RescaleIntercept)).tobytes()
    for path in save_images(images, tmp_path).iterdir():
        compress(path, "JPEGLosslessProcess14_1")
        image = pydicom.dcmread(path)
        assert ending_of(*generate_frames(image.PixelData, number_of_frames=1), image.pixel_array) is Ending.SOUND
    assert_same_volume(read_scan(tmp_path).volume, volume)


def pad_with_zeros(path):
    """Clears the last bit before the end marker, which is padding unless the last pixel happens to fill the byte."""
    image = pydicom.dcmread(path)
    (frame,) = generate_frames(image.PixelData, number_of_frames=1)
    last = frame.rindex(b"\xff\xd9") - 1
    image.PixelData = encapsulate([frame[:last] + bytes([frame[last] & 0xFE]) + frame[last + 1 :]])
    image.save_as(path)


def test_spare_bits_are_damage_on_one_slice_and_the_encoders_habit_on_all(tmp_path):
    volume = noise(gantry(np.arange(8) * 5.0))
    volume.voxels[:] = volume.voxels[0]
    volume.voxels[:, -1] = 0
    paths = sorted(write_series(volume, tmp_path).iterdir())
    for path in paths:
        compress(path, "JPEGLosslessProcess14_1")
    pad_with_zeros(paths[0])
    with pytest.raises(FileError, match=r"series0000\.dcm.*damaged"):
        read_scan(tmp_path)
    for path in paths[1:]:
        pad_with_zeros(path)
    assert_same_volume(read_scan(tmp_path).volume, volume)


def lossless_jpeg_series(volume, folder, predictor=1, change=lambda index, frame: frame):
    images = list(series_images(volume))
    for index, (image, plane) in enumerate(zip(images, volume.voxels, strict=True)):
        frame = imagecodecs.jpeg8_encode(plane.view(np.uint16), lossless=True, predictor=predictor, bitspersample=16)
        image.file_meta.TransferSyntaxUID = uid.JPEGLossless
        image.PixelData = encapsulate([change(index, frame)])
    return save_images(images, folder)


@pytest.mark.parametrize("predictor", range(1, 8))
@pytest.mark.parametrize("damaged", [4, 8])
def test_any_number_of_damaged_slices_is_refused_with_any_predictor(tmp_path, predictor, damaged):
    volume = noise(gantry(np.arange(8) * 5.0))
    assert_same_volume(read_scan(lossless_jpeg_series(volume, tmp_path, predictor)).volume, volume)

    def with_stray_bytes(index, frame):
        return frame[:300] + b"\x55" * 9 + frame[300:] if index < damaged else frame

    with pytest.raises(FileError, match=r"slice000\d\.dcm.*damaged"):
        read_scan(lossless_jpeg_series(volume, tmp_path, predictor, with_stray_bytes))


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize(("bits", "signed"), [(12, 0), (12, 1), (16, 1)])
def test_the_quick_codecs_give_what_the_first_edition_read(tmp_path, codec, bits, signed):
    stored = {"BitsStored": bits, "HighBit": bits - 1, "PixelRepresentation": signed}
    volume = noise(gantry([0]), (40, 48))
    (image,) = series_images(volume, RescaleIntercept=0 if signed else -1024, **stored)
    image.PixelData = (volume.voxels[0] - np.int16(image.RescaleIntercept)).tobytes()
    compress(save_images([image], tmp_path) / "slice0000.dcm", codec)
    for edition in (1, 2):
        assert_same_volume(list_series(tmp_path, edition=edition)[0].read().volume, volume)


def test_damage_to_a_real_lossless_stream_is_refused_or_stays_within_a_row(real_data, tmp_path):
    for source in sorted((real_data / "ct/cq500-0").iterdir())[:8]:
        path = Path(shutil.copyfile(source, tmp_path / source.name))
    sound, right, random = path.read_bytes(), read_scan(tmp_path).volume.voxels, np.random.default_rng(0)
    for at in random.integers(len(sound) // 4, len(sound) - 100, 20):
        path.write_bytes(sound[:at] + random.bytes(2) + sound[at + 2 :])
        with suppress(FileError):
            assert np.count_nonzero(read_scan(tmp_path).volume.voxels != right) <= 512


def test_lossy_12_bit_jpeg_decodes_as_simpleitk_does():
    path = Path(pydicom.__file__).parent / "data/test_files/JPGExtended.dcm"
    ((_, plane),) = stored_planes(read_image(ScanFile(path)), [0])
    assert plane.max() > 255
    assert np.array_equal(plane, sitk.GetArrayFromImage(sitk.ReadImage(path))[0])


def test_a_codec_that_hangs_or_dies_costs_only_that_read(tmp_path, monkeypatch):
    volume = noise(gantry([0]))
    compress(write_series(volume, tmp_path) / "series0000.dcm", "JPEGLosslessProcess14_1")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    for fault in ("os._exit(134)", "time.sleep(60)"):
        script = (
            "import os, time; from medclust_gui.formats.ct.dicom import codecs, decoder;"
            f"codecs.decode_frame = lambda *_: {fault}; decoder.serve()"
        )
        with monkeypatch.context() as patch:
            patch.setattr(decoder, "_idle_children", decoder._idle_children.__wrapped__)
            patch.setattr(decoder, "_start", partial(subprocess.Popen, [sys.executable, "-c", script], **pipes))
            patch.setattr(decoder, "TIMEOUT_S", 0.3)
            with pytest.raises(FileError, match="cannot be decoded"):
                read_scan(tmp_path)
    assert_same_volume(read_scan(tmp_path).volume, volume)


@pytest.mark.parametrize("name", ["cq500-0", "cq500-295", "philips-phantom"])
def test_real_series_agree_with_simpleitk(real_data, name):
    folder = Path(real_data, "ct", name)
    theirs = sitk.GetArrayFromImage(sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder))))
    volume = read_scan(folder).volume
    np.testing.assert_array_equal(volume.voxels, np.where(theirs < -1024, -1000, theirs))
    assert not volume.marks
