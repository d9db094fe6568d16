"""Every scan under a folder becomes a case, under a name that tells it from the rest."""

import shutil

import numpy as np
import pytest
from PIL import Image
from pydicom.fileset import FileSet
from pydicom.uid import MRImageStorage

from medclust_gui.formats.ct.cases import Case, find_cases
from medclust_gui.formats.ct.label_maps import write_label_maps
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.scans import read_scan
from tests.formats.ct.dicom_builder import gantry, labels_of, noise, series_images, write_series
from tests.formats.ct.nifti_builder import write_nifti

HEAD = noise(gantry(np.arange(8) * 5.0), seed=7)


def study(folder, patient, day=1, volume=HEAD, seed="", **tags):
    """UIDs are such that one study's is the beginning of another's."""
    uid = f"2.25.{ord(patient)}{'1' * day}"
    tags = {"PatientID": patient, "StudyDate": f"2020010{day}", "StudyInstanceUID": uid} | tags
    return write_series(volume, folder, f"{seed}{patient}{day}", **tags)


def picture(path, side=32):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (side, side), 90).save(path)


def read(cases):
    """The patient and day of each case, by its name."""
    whose = {case.name or case.path.name: read_scan(case.path, case.series).volume.identity for case in cases}
    assert len(whose) == len(cases)
    return {name: who.patient_id + who.study_date[-1:] for name, who in whose.items()}


@pytest.fixture
def ward(tmp_path):
    top = tmp_path / "ward"
    study(top / "site/a/study/plain", "A")
    study(top / "site/a/study/bone", "A", seed="bone")
    study(top / "b/admission", "B", 1)
    study(top / "b/control", "B", 3)
    for patient, day in (("C", 1), ("D", 1), ("D", 2)):
        study(top / "mixed", patient, day)
    return top


def test_each_study_of_each_patient_is_a_case(ward):
    assert read(find_cases(ward)) == {
        "site": "A1",
        "b-admission": "B1",
        "b-control": "B3",
        "mixed-patient2": "C1",
        "mixed-patient3-study1": "D1",
        "mixed-patient3-study2": "D2",
    }
    assert read(find_cases(ward / "b")) == {"b-admission": "B1", "b-control": "B3"}
    assert find_cases(ward / "site/a") == [Case(ward / "site/a")]


def test_a_zip_is_split_like_a_folder(ward, tmp_path):
    write_nifti(HEAD, ward / "lone.nii")
    picture(ward / "keys/key.png")
    shutil.make_archive(tmp_path / "sent", "zip", ward)
    *studies, volume, packed = find_cases(tmp_path / "sent.zip")
    assert sorted(read(studies).values()) == ["A1", "B1", "B3", "C1", "D1", "D2"]
    assert volume.name == "sent-lone" and packed.name == "sent-key" and "Unpack" in packed.problem
    assert np.array_equal(read_scan(volume.path, volume.series).volume.voxels, HEAD.voxels)


def test_a_zip_with_a_volume_file_beside_one_study_still_opens_as_that_study(tmp_path):
    write_nifti(noise(gantry([0, 5, 10])), study(tmp_path / "a", "A", SeriesNumber=1) / "other.nii")
    sent = shutil.make_archive(tmp_path / "sent", "zip", tmp_path / "a")
    assert [len(read_scan(sent, series).volume.voxels) for series in (None, "1")] == [8, 8]
    assert [len(read_scan(each.path, each.series).volume.voxels) for each in find_cases(tmp_path / "sent.zip")] == [
        8,
        3,
    ]


@pytest.mark.parametrize("same_day", [False, True])
def test_a_short_study_among_the_slices_of_a_long_one_is_found(tmp_path, same_day):
    study(tmp_path, "A", 1, noise(gantry(np.arange(40.0))))
    short = study(tmp_path / "short", "A", 2, noise(gantry([0, 5])), **({"StudyDate": "20200101"} if same_day else {}))
    for number, path in enumerate(sorted(short.iterdir())):
        path.rename(tmp_path / f"A10002-{number}.dcm")
    assert sorted(len(read_scan(case.path, case.series).volume.voxels) for case in find_cases(tmp_path)) == [2, 40]


def test_volume_files_and_pictures_beside_dicom_are_cases_but_label_maps_are_not(tmp_path):
    write_nifti(HEAD, study(tmp_path / "a", "A") / "follow-up.nii.gz")
    picture(tmp_path / "a/key.png")
    picture(tmp_path / "lone/slice.png")
    picture(tmp_path / "loose.jpg")
    for name, side in (("1.png", 32), ("2.png", 32), ("other.png", 40)):
        picture(tmp_path / "stack" / name, side)
    write_label_maps(Scan(HEAD), {"labels.nii.gz": labels_of(HEAD.voxels)}, tmp_path / "masks")
    (tmp_path / "masks/ct.nii").unlink()
    slices = {
        case.name or case.path.name: len(read_scan(case.path, case.series).volume.voxels)
        for case in find_cases(tmp_path)
    }
    assert slices == {"a": 8, "a-follow-up": 8, "a-key": 1, "lone": 1, "loose.jpg": 1, "stack-1": 2, "other.png": 1}


def test_a_cd_with_its_viewer_or_a_ct_with_its_mri_is_one_case(tmp_path):
    disc = FileSet()
    for image in series_images(HEAD, StudyTime="1200", StudyID="1"):
        disc.add(image)
    disc.write(tmp_path / "cd")
    picture(tmp_path / "cd/viewer/logo.png")
    study(tmp_path / "b/ct", "B")
    study(tmp_path / "b/mri", "B", 2, Modality="MR", SOPClassUID=MRImageStorage)
    for folder in (tmp_path / "cd", tmp_path / "b"):
        assert find_cases(folder) == [Case(folder)]
    assert sorted(case.name or case.path.name for case in find_cases(tmp_path)) == ["b-ct", "b-mri", "cd"]


def test_a_damaged_patient_stays_a_case_so_that_a_batch_reports_it(tmp_path):
    study(tmp_path / "a", "A")
    for path in study(tmp_path / "b", "B").iterdir():
        path.write_bytes(path.read_bytes()[:300])
    assert find_cases(tmp_path) == [Case(tmp_path / "a"), Case(tmp_path / "b")]
