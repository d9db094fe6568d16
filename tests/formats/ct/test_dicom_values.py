"""Values that are not plain HU are read rightly, marked, or refused with the cause."""

from dataclasses import replace

import numpy as np
import pytest

from medclust_gui.formats.ct.dicom.study import data_set
from medclust_gui.formats.ct.label_maps import write_label_maps
from medclust_gui.formats.scans import list_series, read_scan
from medclust_gui.jobs.errors import FileError
from tests.formats.ct.dicom_builder import compress, multiframe, noise, save_images, series_images, write_series
from tests.formats.ct.reorder import assert_same_volume

VOLUME = noise()


def head(densest=2800):
    """Air, a rim of bone of every density, and brain."""
    voxels = np.random.default_rng(0).integers(-1020, -980, VOLUME.voxels.shape, np.int16)
    voxels[:, 3:-3, 3:-3] = np.linspace(200, densest, 12 * 15).reshape(12, 15)
    voxels[:, 5:-5, 5:-5] = 30
    return replace(VOLUME, voxels=voxels)


def stored_series(folder, stored, **tags):
    images = list(series_images(VOLUME, **tags))
    for image, plane in zip(images, stored, strict=True):
        image.PixelData = plane.astype("<u2").tobytes()
    return save_images(images, folder)


def bits(count, signed, high=None):
    return {"BitsStored": count, "HighBit": high or count - 1, "PixelRepresentation": signed}


@pytest.mark.parametrize(
    ("count", "signed", "intercept"), [(12, 0, 0), (13, 0, 0), (16, 0, 0), (16, 0, -1024), (12, 1, -1024)]
)
@pytest.mark.parametrize("codec", [None, "JPEGLSLossless"])
def test_a_misstated_sign_is_put_right(tmp_path, count, signed, intercept, codec):
    truth = head()
    padded = truth.voxels.astype(int) - intercept
    padded[:, :2, :3], truth.voxels[:, :2, :3] = -2000, -1000
    stored_series(tmp_path, padded % 2**count, RescaleIntercept=intercept, **bits(count, signed))
    for path in tmp_path.iterdir() if codec else ():
        compress(path, codec)
    read = read_scan(tmp_path).volume
    assert_same_volume(read, truth)
    assert "signed" in read.notes[0]


def test_metal_at_the_top_of_an_honest_range_stays_metal(tmp_path):
    truth = head(3071)
    read = read_scan(stored_series(tmp_path, truth.voxels + 1024, RescaleIntercept=-1024, **bits(12, 0))).volume
    assert_same_volume(read, truth)
    assert not read.notes


@pytest.mark.parametrize(("high", "shift"), [(15, 4), (13, 2), (15, 0)])
@pytest.mark.parametrize("signed", [0, 1])
def test_stored_bits_are_found_where_high_bit_or_the_data_puts_them(tmp_path, high, shift, signed):
    truth, intercept = head(2000), 0 if signed else -1024
    stored = (truth.voxels - intercept) % 2**12 << shift
    stored_series(tmp_path, stored, RescaleIntercept=intercept, **bits(12, signed, high))
    assert_same_volume(read_scan(tmp_path).volume, truth)


def test_a_slope_counts_without_an_intercept_and_a_lost_intercept_is_named(tmp_path):
    stored_series(tmp_path, head().voxels * 2, RescaleSlope=0.5, RescaleIntercept=None)
    assert_same_volume(read_scan(tmp_path).volume, head())
    np.testing.assert_array_equal(list_series(tmp_path, edition=1)[0].read().volume.voxels[:, 9, 9], 60)
    with pytest.raises(FileError, match="no Rescale Intercept"):
        read_scan(stored_series(tmp_path, head().voxels + 1024, RescaleIntercept=None))


def derived(*terms):
    return {"ImageType": ["DERIVED", "PRIMARY", *terms]}


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        (derived("PERFUSION", "RCBF") | {"RescaleType": "US"}, "perfusion map"),
        (derived("PERFUSION", "NONE") | {"RescaleType": "US"}, "perfusion map"),
        (derived("AXIAL", "TMAX"), "perfusion map"),
        ({"SeriesDescription": "RAPID MTT [s]"}, "perfusion map"),
        (derived("AXIAL", "MAT_SPECIFIC"), "material map"),
        ({"RescaleType": "mg/ml"}, "material map"),
        ({"SeriesDescription": "Iodine no Water"}, "material map"),
        (derived("AXIAL", "EFF_ATOMIC_NUM"), "spectral map"),
        ({"RescaleType": "EDW"}, "spectral map"),
        (derived("AXIAL", "SUBTRACTION"), "subtraction"),
        ({"RescaleSlope": 0}, "Rescale Slope is 0"),
        ({"RescaleIntercept": None, "ModalityLUTSequence": [data_set({})]}, "Modality LUT"),
    ],
)
def test_maps_are_refused_and_passed_over(tmp_path, tags, cause):
    with pytest.raises(FileError, match=cause):
        read_scan(write_series(noise(seed=1), tmp_path, "map", **tags))
    assert_same_volume(read_scan(write_series(VOLUME, tmp_path)).volume, VOLUME)


@pytest.mark.parametrize(("units", "is_ct"), [("[hnsf'U]", True), ("mg/cm3", False)])
def test_a_real_world_mapping_says_what_the_values_are(tmp_path, units, is_ct):
    mapping = data_set({"MeasurementUnitsCodeSequence": [data_set({"CodeValue": units})]})
    (series,) = list_series(write_series(VOLUME, tmp_path, RealWorldValueMappingSequence=[mapping], RescaleType="US"))
    assert ("not Hounsfield units" not in series.problem) == is_ct


@pytest.mark.parametrize(
    ("tags", "mark", "said"),
    [
        (derived("AXIAL", "MAT_REMOVED"), "virtual non-contrast", "iodine"),
        (derived("AXIAL", "VMI"), "monoenergetic", "keV"),
        ({"SeriesDescription": "MonoE 40keV"}, "monoenergetic", "keV"),
        (derived("AXIAL", "MIP"), "projection", "slab"),
        ({"LossyImageCompression": "01"}, "lossy compression", "do not state"),
        ({"LossyImageCompression": "01", "LossyImageCompressionRatio": [4, 50]}, "strong lossy compression", "50:1"),
    ],
)
def test_processed_values_are_marked_also_in_the_export_and_come_second(tmp_path, tags, mark, said):
    scan = read_scan(write_series(noise(seed=1), tmp_path / "in", "other", **tags))
    assert scan.volume.marks == (mark,)
    assert said in scan.volume.notes[0]
    write_label_maps(scan, {}, tmp_path / "out")
    assert read_scan(tmp_path / "out/ct.nii").volume.marks == (mark,)
    assert not read_scan(write_series(VOLUME, tmp_path / "in", SeriesNumber=9)).volume.marks


def enhanced(folder, images, **groups):
    """`groups` gives each functional group's tags for a frame's index."""
    whole = multiframe(images)
    for index, frame in enumerate(whole.PerFrameFunctionalGroupsSequence):
        for sequence, tags in groups.items():
            frame.setdefault(sequence, [data_set({})]).value[0].update(tags(index))
    return save_images([whole], folder)


@pytest.mark.parametrize(
    "groups",
    [
        {"PixelValueTransformationSequence": lambda _: {"RescaleType": "MGML"}},
        {"CTImageFrameTypeSequence": lambda _: {"FrameType": ["DERIVED", "PRIMARY", "VOLUME", "NONE", "MAT_SPECIFIC"]}},
    ],
)
def test_an_enhanced_map_is_refused(tmp_path, groups):
    with pytest.raises(FileError, match="material map"):
        read_scan(enhanced(tmp_path, list(series_images(VOLUME)), **groups))


@pytest.mark.parametrize(
    "groups",
    [
        {"ContrastBolusUsageSequence": lambda n: {"ContrastBolusAgentAdministered": "YES" if n == 2 else "NO"}},
        {"UnassignedPerFrameConvertedAttributesSequence": lambda n: {"ContrastBolusAgent": "Iohexol" if n else ""}},
    ],
)
def test_contrast_on_any_frame_marks_the_series(tmp_path, groups):
    assert read_scan(enhanced(tmp_path, list(series_images(VOLUME)), **groups)).volume.marks == ("contrast",)


@pytest.mark.parametrize(
    ("sequence", "keyword", "values"),
    [
        ("FrameContentSequence", "TemporalPositionIndex", (1, 2)),
        ("FrameContentSequence", "FrameAcquisitionNumber", (1, 2)),
        ("FrameContentSequence", "StackID", ("9", "10")),
        ("CTReconstructionSequence", "ConvolutionKernel", ("SOFT", "BONE")),
        ("PixelValueTransformationSequence", "RescaleType", ("HU", "MGML")),
    ],
)
def test_passes_in_one_enhanced_image_are_never_mixed(tmp_path, sequence, keyword, values):
    passes = [list(series_images(volume)) for volume in (VOLUME, noise(seed=1))]
    order = [(run, place) for place in range(6) for run in ((0, 1) if place < 3 else (1, 0))]
    images = [passes[run][place] for run, place in order]
    enhanced(tmp_path, images, **{sequence: lambda index: {keyword: values[order[index][0]]}})
    assert [series.slices for series in list_series(tmp_path)] == [6, 6]
    assert_same_volume(read_scan(tmp_path).volume, VOLUME)
    assert len(list_series(tmp_path, edition=1)) == 1
