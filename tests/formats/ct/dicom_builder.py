"""Writes volumes as DICOM, the way scanners and archives do."""

from copy import deepcopy

import numpy as np
from pydicom.dataset import Dataset
from pydicom.uid import EnhancedCTImageStorage, generate_uid

from medclust_gui.ct.geometry import stacked_geometry
from medclust_gui.ct.volume import Volume
from medclust_gui.formats.ct.dicom.ct_export import ct_slices
from medclust_gui.formats.ct.dicom.study import study_tags
from medclust_gui.formats.ct.scan import Scan

PATIENT = {"PatientName": "Testperson^Zed", "PatientID": "ID-4711", "PatientBirthDate": "19500607"}


def series_images(volume, seed="series", **tags):
    """A data set for each slice. Series differ by `seed`; `tags` are set on all slices, or removed if None."""
    study = study_tags(Scan(volume), tags.get("PatientID") or "study", keep_identity=True)
    for image in ct_slices(volume, study, seed):
        image = deepcopy(image)  # slices share their elements
        defaults = {"ImageType": ["ORIGINAL", "PRIMARY", *image.ImageType[2:]], "StudyDate": "20240102", **PATIENT}
        for keyword, value in (defaults | tags).items():
            if value is None:
                image.pop(keyword, None)
            else:
                setattr(image, keyword, value)
        yield image


def save_images(images, folder, prefix="slice"):
    folder.mkdir(parents=True, exist_ok=True)
    for index, image in enumerate(images):
        image.save_as(folder / f"{prefix}{index:04}.dcm", enforce_file_format="SOPInstanceUID" in image)
    return folder


def write_series(volume, folder, seed="series", **tags):
    """Write `volume` into `folder`, and return the folder."""
    return save_images(series_images(volume, seed, **tags), folder, prefix=seed)


def multiframe(images):
    """The slices as one enhanced CT image, in the order given."""

    def group(image, **sequences):
        item = Dataset()
        for sequence, keywords in sequences.items():
            inner = Dataset()
            inner.update({keyword: image[keyword].value for keyword in keywords})
            setattr(item, sequence, [inner])
        return item

    shared = {
        "PlaneOrientationSequence": ["ImageOrientationPatient"],
        "PixelMeasuresSequence": ["PixelSpacing", "SliceThickness"],
    }
    own = {
        "PlanePositionSequence": ["ImagePositionPatient"],
        "PixelValueTransformationSequence": ["RescaleSlope", "RescaleIntercept"],
    }
    whole = deepcopy(images[0])
    whole.SOPClassUID, whole.SOPInstanceUID = EnhancedCTImageStorage, generate_uid(entropy_srcs=["enhanced"])
    whole.NumberOfFrames = len(images)
    whole.SharedFunctionalGroupsSequence = [group(images[0], **shared)]
    whole.PerFrameFunctionalGroupsSequence = [group(image, **own) for image in images]
    whole.PixelData = b"".join(image.PixelData for image in images)
    for keywords in (shared | own).values():
        for keyword in keywords:
            del whole[keyword]
    return whole


def gantry(depths, tilt_degrees=0.0, pixel_mm=(1.0, 1.0), corner=(-20.0, -25.0, 10.0)):
    """Slices at these table positions, with the gantry tilted."""
    tilt = np.radians(tilt_degrees)
    row_step = pixel_mm[0] * np.array([0, np.cos(tilt), -np.sin(tilt)])
    return stacked_geometry(corner + np.outer(depths, [0, 0, 1.0]), row_step, np.array([pixel_mm[1], 0, 0]), 5.0)


def noise(geometry=None, size=(18, 21), seed=0):
    """A volume in which no two slices, rows or columns are alike, so any mix-up shows."""
    geometry = geometry or gantry(np.arange(6) * 5.0, pixel_mm=(0.8, 0.5))
    return Volume(np.random.default_rng(seed).integers(-200, 1500, (len(geometry.origins), *size), np.int16), geometry)


def positions(geometry, shape):
    """(slices, rows, columns, 3): where each voxel lies."""
    rows, columns = np.ogrid[: shape[1], : shape[2]]
    return (
        geometry.origins[:, None, None]
        + rows[..., None] * geometry.row_step
        + columns[..., None] * geometry.column_step
    )


def compress(path, codec):
    """Rewrite a file in the transfer syntax that GDCM knows by this name."""
    import gdcm

    reader, change, writer = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax(), gdcm.ImageWriter()
    reader.SetFileName(str(path))
    assert reader.Read()
    change.SetTransferSyntax(gdcm.TransferSyntax(getattr(gdcm.TransferSyntax, codec)))
    change.SetInput(reader.GetImage())
    assert change.Change()
    writer.SetFileName(str(path))
    writer.SetFile(reader.GetFile())
    writer.SetImage(change.GetOutput())
    assert writer.Write()


def labels_of(voxels):
    """Labels that follow the voxels, so that an export can be checked against its own CT. Air is background."""
    return np.where(voxels <= -1000, 0, voxels % 8).astype(np.uint8)
