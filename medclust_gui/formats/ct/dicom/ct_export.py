"""Writes a volume as a DICOM CT series (PS3.3 A.3), so that a segmentation of it has slices to refer to."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian, generate_uid
from pydicom.valuerep import format_number_as_ds

from medclust_gui.ct.volume import LOSSY, STRONGLY_LOSSY, Volume
from medclust_gui.formats.ct.dicom.series import SYNTHETIC_MARK
from medclust_gui.formats.ct.dicom.study import UTF_8, data_set, fitted
from medclust_gui.formats.ct.scan import make_key

_UNKNOWN = ("Manufacturer", "PatientPosition", "PositionReferenceIndicator", "KVP", "AcquisitionNumber")


def ct_slices(volume: Volume, study: Dataset, seed: str) -> Iterator[Dataset]:
    """One data set for each slice. `study` holds the patient's and study's tags; equal seeds give equal UIDs."""
    geometry = volume.geometry
    units = [step / np.linalg.norm(step) for step in (geometry.column_step, geometry.row_step)]
    shared = data_set(
        {
            **dict.fromkeys(_UNKNOWN),
            "SpecificCharacterSet": UTF_8,
            "SOPClassUID": CTImageStorage,
            "Modality": "CT",
            "BodyPartExamined": "HEAD",
            "ImageType": ["DERIVED", "SECONDARY", "AXIAL", *([SYNTHETIC_MARK] if volume.synthetic else [])],
            "SeriesInstanceUID": generate_uid(entropy_srcs=[seed, "series"]),
            "SeriesNumber": 1,
            "SeriesDescription": fitted(", ".join(["MedClust CT", *volume.marks]), 64),
            "ImageOrientationPatient": decimals(np.concatenate(units)),
            "PixelSpacing": decimals(np.array(geometry.pixel_mm)),
            "Rows": volume.voxels.shape[1],
            "Columns": volume.voxels.shape[2],
            "SamplesPerPixel": 1,
            "PhotometricInterpretation": "MONOCHROME2",
            "BitsAllocated": 16,
            "BitsStored": 16,
            "HighBit": 15,
            "PixelRepresentation": 1,
            "RescaleSlope": 1,
            "RescaleIntercept": 0,
            "RescaleType": "HU",
            "WindowCenter": 40,
            "WindowWidth": 80,
        }
    )
    if {LOSSY, STRONGLY_LOSSY} & set(volume.processing):
        shared.LossyImageCompression = "01"
    for index, plane in enumerate(volume.voxels):
        image = Dataset()
        image.update(study)
        image.update(shared)
        image.file_meta = FileMetaDataset()
        image.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        image.SOPInstanceUID = generate_uid(entropy_srcs=[seed, str(index)])
        image.InstanceNumber = index + 1
        image.ImagePositionPatient = decimals(geometry.origins[index])
        image.SliceThickness = decimals(geometry.extents_mm[index : index + 1])[0]
        image.add_new("PixelData", "OW", plane.astype("<i2", copy=False).tobytes())
        yield image


def write_ct_series(volume: Volume, study: Dataset, seed: str, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    # Named by series, so that neither another scan's export nor the input is ever replaced.
    paths = [folder / f"{make_key(seed)}-{index + 1:04}.dcm" for index in range(len(volume.voxels))]
    for path, image in zip(paths, ct_slices(volume, study, seed), strict=True):
        image.save_as(path, enforce_file_format=True)
    return paths


def decimals(values: np.ndarray) -> list[str]:
    """Decimal strings, which DICOM limits to 16 characters."""
    return [format_number_as_ds(round(float(value), 8) + 0.0) for value in values]
