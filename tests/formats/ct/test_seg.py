from dataclasses import replace

import highdicom as hd
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from medclust_gui.ct.labels import LABEL_NAMES
from medclust_gui.formats.ct.dicom.seg import write_seg
from medclust_gui.formats.ct.masks import read_mask
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.scans import read_scan
from medclust_gui.jobs.errors import UserError
from tests.formats.ct.dicom_builder import (
    gantry,
    labels_of,
    multiframe,
    noise,
    positions,
    save_images,
    series_images,
    write_series,
)
from tests.formats.ct.nifti_builder import write_nifti
from tests.formats.ct.peers import assert_valid, read_by_dcmqi
from tests.formats.ct.reorder import assert_same_volume, stored_as

SEGMENTS = [(value, name, (30 * value, 100, 200)) for value, name in LABEL_NAMES.items()]
TILTED = noise(gantry([0, 4, 8, 15, 22], 18.5))  # 18 x 21 pixels, so frames do not end on a byte
TYPE_2 = ["PatientName", "PatientID", "PatientBirthDate", "PatientSex", "StudyDate", "StudyTime", "AccessionNumber"]

SOURCES = {
    "tilted": lambda folder: write_series(TILTED, folder),
    "one slice": lambda folder: write_series(noise(gantry([0])), folder),
    "prone, files reversed": lambda folder: write_series(stored_as(TILTED, (0, 1, 2), (0, 1, 2)), folder),
    "sagittal": lambda folder: write_series(stored_as(noise(), (2, 0, 1), (1,)), folder),
    "multi-frame": lambda folder: save_images([multiframe(list(series_images(TILTED))[::-1])], folder),
    "anonymised": lambda folder: write_series(TILTED, folder, **dict.fromkeys([*TYPE_2, "FrameOfReferenceUID"])),
    "coarse cosines": lambda folder: write_series(TILTED, folder, ImageOrientationPatient=[1, 0, 0, 0, 0.95, -0.32]),
    "invalid tags": lambda folder: write_series(
        TILTED, folder, PatientSex="male", StudyDate="00000000", StudyTime="9 am", AccessionNumber="7" * 30
    ),
}


def export(scan, folder, segments=SEGMENTS, labels=None, **options):
    labels = labels_of(scan.volume.voxels) if labels is None else labels
    write_seg(scan, labels, segments, folder / "seg.dcm", **options)
    return hd.seg.segread(folder / "seg.dcm")


def assert_on_source_slices(seg, folder):
    """Through highdicom alone: each source slice gets its own labels, and each frame is at its source's position."""
    sources = {image.SOPInstanceUID: image for image in map(pydicom.dcmread, folder.iterdir())}
    for uid, image in sources.items():
        if "NumberOfFrames" in image:
            read = seg.get_pixels_by_source_frame(uid, range(1, image.NumberOfFrames + 1), combine_segments=True)
        else:
            read = seg.get_pixels_by_source_instance([uid], combine_segments=True)[0]
        np.testing.assert_array_equal(read, labels_of(image.pixel_array))
    for group in seg.PerFrameFunctionalGroupsSequence:
        named = group.DerivationImageSequence[0].SourceImageSequence[0]
        source = sources[named.ReferencedSOPInstanceUID]
        if "NumberOfFrames" in source:
            source = source.PerFrameFunctionalGroupsSequence[named.ReferencedFrameNumber - 1].PlanePositionSequence[0]
        assert group.PlanePositionSequence[0].ImagePositionPatient == source.ImagePositionPatient


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("source", SOURCES)
def test_valid_and_read_back_voxel_for_voxel(tmp_path, source, monkeypatch):
    with monkeypatch.context() as lenient:
        lenient.setattr(pydicom.config.settings, "writing_validation_mode", pydicom.config.IGNORE)
        scan = read_scan(SOURCES[source](tmp_path / "in"))
    assert_on_source_slices(export(scan, tmp_path), tmp_path / "in")
    np.testing.assert_array_equal(read_mask(tmp_path / "seg.dcm", scan)[0], labels_of(scan.volume.voxels))
    assert not (tmp_path / "dicom").exists()
    assert_valid(tmp_path / "seg.dcm")


@pytest.mark.parametrize("source", ["generated", "sheared NIfTI", "one UID for all", "no study UID"])
def test_a_source_with_nothing_to_refer_to_gets_a_derived_series(tmp_path, source):
    volume = noise(gantry(np.arange(4) * 5.0, 10))
    scan = {
        "generated": lambda: Scan(volume),
        "sheared NIfTI": lambda: read_scan(write_nifti(stored_as(volume, (2, 0, 1), (0,)), tmp_path / "in.nii")),
        "one UID for all": lambda: read_scan(write_series(volume, tmp_path / "in", SOPInstanceUID="1.2.3")),
        "no study UID": lambda: read_scan(write_series(volume, tmp_path / "in", StudyInstanceUID=None)),
    }[source]()
    assert_on_source_slices(export(scan, tmp_path), tmp_path / "dicom")
    assert_same_volume(read_scan(tmp_path / "dicom").volume, volume)
    np.testing.assert_array_equal(read_mask(tmp_path / "seg.dcm", scan)[0], labels_of(volume.voxels))
    assert_valid(tmp_path / "seg.dcm")
    assert_valid(next(tmp_path.glob("dicom/*")))


def test_slices_that_are_not_square_are_squared_for_dicom(tmp_path):
    scan = Scan(noise(replace(gantry([0, 5, 10]), row_step=np.array([0.2, 1, 0]))))
    assert_on_source_slices(export(scan, tmp_path), tmp_path / "dicom")
    assert_valid(next(tmp_path.glob("dicom/*")))


def test_segments_are_coded_and_free_text_is_kept(tmp_path):
    scan, name = Scan(TILTED), "Ödem \\ 山田\n" + "ü" * 40
    labels = np.where(TILTED.voxels > 700, 11, 5).astype(np.uint8)
    seg = export(scan, tmp_path, [(11, name, (255, 0, 0)), SEGMENTS[5], SEGMENTS[2]], labels, edited=True)
    csf, infarct, free = map(seg.get_segment_description, (1, 2, 3))
    assert (csf.segmented_property_type.value, infarct.segmented_property_type.value) == ("65216001", "55641003")
    assert infarct.anatomic_regions[0].meaning == "Brain"
    assert free.algorithm_type.value == "SEMIAUTOMATIC"
    read, names = read_mask(tmp_path / "seg.dcm", scan)
    np.testing.assert_array_equal(read, labels)
    assert names[11].startswith("Ödem / 山田 üü")
    assert_valid(tmp_path / "seg.dcm")


@pytest.mark.parametrize("value", [0, 5])
def test_one_segment_or_an_empty_one(tmp_path, value):
    labels = np.zeros_like(TILTED.voxels, np.uint8)
    labels[3, 2:5, 7] = value
    export(Scan(TILTED), tmp_path, [SEGMENTS[5]], labels)
    np.testing.assert_array_equal(read_mask(tmp_path / "seg.dcm", Scan(TILTED))[0], labels)
    assert_valid(tmp_path / "seg.dcm")


def test_draft_signature_and_marks_show_in_a_series_list(tmp_path):
    scan = Scan(replace(TILTED, synthetic=True, contrast=True, bone_kernel=True))
    assert export(scan, tmp_path).SeriesDescription == "MedClust DRAFT, contrast, bone kernel, synthetic"
    assert read_scan(tmp_path / "dicom").volume.marks == scan.volume.marks
    signed = export(scan, tmp_path, reviewer="Réviewer^One")
    assert (signed.ContentLabel, signed.ContentCreatorName) == ("SIGNED", "Réviewer^One")
    assert b"DRAFT" not in (tmp_path / "seg.dcm").read_bytes()
    assert_valid(tmp_path / "seg.dcm")


@pytest.mark.parametrize("tags", [{}, {"SOPInstanceUID": "1.2.3"}, {"StudyInstanceUID": "1.2.3.2024010209"}])
def test_identity_can_be_left_out(tmp_path, tags):
    scan = read_scan(write_series(TILTED, tmp_path / "in", InstitutionName="Testperson Clinic", **tags))
    assert export(scan, tmp_path).PatientName == "Testperson^Zed"
    (folder := tmp_path / "nameless").mkdir()
    export(scan, folder, keep_identity=False)
    written = b"".join(path.read_bytes() for path in folder.rglob("*.dcm"))
    assert not any(detail in written for detail in (b"Testperson", b"ID-4711", b"19500607", b"20240102"))


@pytest.mark.parametrize(
    ("volume", "name"),
    [
        (noise(), "seg.dcm"),
        (stored_as(noise(), (2, 0, 1), (1,)), "seg.dcm"),
        (noise(gantry(np.arange(5) * 5.0, 18.5)), "seg-slicer.dcm"),
        (noise(gantry([0, 4, 8, 12, 13, 20, 27, 34])), "seg-slicer.dcm"),
        (noise(gantry([0, 5, 10, 15, 30, 35])), "seg-slicer.dcm"),
        (stored_as(noise(gantry([0, 4, 8, 12, 19, 26, 33], -12)), (0, 1, 2), (0, 2)), "seg-slicer.dcm"),
    ],
)
def test_dcmqi_finds_each_segment_at_its_place_and_volume(tmp_path, volume, name):
    scan = read_scan(write_series(volume, tmp_path / "in"))
    geometry, labels = scan.volume.geometry, labels_of(scan.volume.voxels)
    notes = write_seg(scan, labels, SEGMENTS, tmp_path / "seg.dcm")
    assert {path.name for path in tmp_path.glob("*.dcm")} == {"seg.dcm", name}
    assert any("Slicer" in note for note in notes) == (name != "seg.dcm")
    infarct = read_by_dcmqi(tmp_path / name)[5]
    millilitres = np.count_nonzero(sitk.GetArrayFromImage(infarct)) * np.prod(infarct.GetSpacing()) / 1000
    assert millilitres == pytest.approx(geometry.millilitres(labels == 5), rel=0.03)
    places = positions(geometry, labels.shape)[labels == 5]
    assert all(infarct[infarct.TransformPhysicalPointToIndex(place.tolist())] for place in places)
    np.testing.assert_array_equal(read_mask(tmp_path / name, scan)[0], labels)
    assert_valid(tmp_path / name)


def test_blood_findings_are_segments_of_their_own(tmp_path):
    scan, labels = read_scan(write_series(TILTED, tmp_path / "in")), labels_of(TILTED.voxels)
    blood = np.zeros_like(labels)
    blood[1, 2:6, 3:9], blood[3:, 10:, :4] = 2, 7
    seg = export(scan, tmp_path, blood=(blood, [(7, "Blood 7", (9, 0, 0)), (2, "Blood 2", (9, 0, 0))]))
    assert [seg.get_segment_description(n).segmented_property_type.meaning for n in (8, 9)] == ["Hemorrhage"] * 2
    uids = [frame.image.uid for frame in scan.frames]
    read = seg.get_pixels_by_source_instance(uids, segment_numbers=[8, 9])
    np.testing.assert_array_equal(read, np.stack([blood == 2, blood == 7], axis=-1))
    np.testing.assert_array_equal(read_mask(tmp_path / "seg.dcm", scan)[0], labels)
    assert set(read_by_dcmqi(tmp_path / "seg-slicer.dcm")) == set(range(1, 10))
    assert_valid(tmp_path / "seg.dcm")


@pytest.mark.parametrize(
    ("name", "character_set"),
    [
        ("Придуманная-Длинная^Фамилия^Отчественная", "ISO_IR 144"),
        ("Kakuunomono^Tameshitarou=架空野者^試太郎=かくうのもの^ためしたろう", ["", "ISO 2022 IR 87"]),
    ],
)
def test_a_patients_name_and_id_are_kept_whole(tmp_path, name, character_set):
    number = name[:9].replace("K", "試") * 6
    tags = {"SpecificCharacterSet": character_set, "PatientName": name, "PatientID": number}
    seg = export(read_scan(write_series(noise(), tmp_path / "in", **tags)), tmp_path)
    assert (seg.PatientName, seg.PatientID) == (name, number)
    if "=" not in name:  # dciodvfy holds all three spellings together to 64 bytes, and so rejects the source too
        assert_valid(tmp_path / "seg.dcm")


def test_a_seg_saved_among_its_slices_is_not_taken_for_a_series(tmp_path):
    export(read_scan(write_series(noise(), tmp_path)), tmp_path, keep_identity=False)
    assert not read_scan(tmp_path).volume.notes
    with pytest.raises(UserError, match="a segmentation, not a CT"):
        read_scan(tmp_path / "seg.dcm")


@pytest.mark.parametrize(("calibrated", "cause"), [(False, "picture"), (True, "which side")])
def test_no_seg_without_a_place_in_the_patient(tmp_path, calibrated, cause):
    with pytest.raises(UserError, match=cause):
        export(Scan(replace(TILTED, calibrated=calibrated, sided=False)), tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["ge-tilted", "cq500-0"])
def test_real_series(real_data, tmp_path, name):
    scan = read_scan(real_data / "ct" / name)
    export(scan, tmp_path)
    np.testing.assert_array_equal(read_mask(tmp_path / "seg.dcm", scan)[0], labels_of(scan.volume.voxels))
    assert_valid(tmp_path / "seg.dcm")
