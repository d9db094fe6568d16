"""Exports a report as an Encapsulated PDF (PS3.3 A.45.1) in the scan's study."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from pydicom.dataset import FileMetaDataset
from pydicom.uid import EncapsulatedPDFStorage, ExplicitVRLittleEndian, generate_uid

from medclust_gui import __version__
from medclust_gui.formats.ct import MAKER
from medclust_gui.formats.ct.dicom.study import (
    UTF_8,
    data_set,
    instance_references,
    is_referable,
    keep_names_short,
    review_title,
    study_tags,
    uid_seed,
)
from medclust_gui.formats.ct.scan import Scan

SERIES_NUMBER = 9003  # after the segmentations
_IMAGING_REPORT = {"CodeValue": "18748-4", "CodingSchemeDesignator": "LN", "CodeMeaning": "Diagnostic Imaging Report"}


def write_dicom_report(
    scan: Scan, pdf: bytes, path: Path, *, reviewer: str = "", marks: Sequence[str] = (), keep_identity: bool = True
) -> None:
    """It is a draft unless `reviewer` names who signed it. Without `keep_identity`, `pdf` must name no patient."""
    document = study_tags(scan, uid_seed(scan, keep_identity), keep_identity)
    del document.FrameOfReferenceUID
    title = review_title(reviewer, ("report", *dict.fromkeys([*scan.volume.marks, *marks])))
    now = datetime.now()
    tags = {
        "SpecificCharacterSet": UTF_8,
        "SOPClassUID": EncapsulatedPDFStorage,
        "SOPInstanceUID": generate_uid(),
        "SeriesInstanceUID": generate_uid(),
        "SeriesNumber": SERIES_NUMBER,
        "InstanceNumber": 1,
        "Modality": "DOC",
        "ConversionType": "WSD",
        "Manufacturer": MAKER,
        "SoftwareVersions": __version__,
        "SeriesDescription": title,
        "DocumentTitle": title,
        "ContentDate": f"{now:%Y%m%d}",
        "ContentTime": f"{now:%H%M%S}",
        "AcquisitionDateTime": "",
        "BurnedInAnnotation": "YES" if keep_identity else "NO",
        "VerificationFlag": "VERIFIED" if reviewer else "UNVERIFIED",
        "ConceptNameCodeSequence": [data_set(_IMAGING_REPORT)],
        "MIMETypeOfEncapsulatedDocument": "application/pdf",
        "EncapsulatedDocument": pdf + bytes(len(pdf) % 2),
        "EncapsulatedDocumentLength": len(pdf),
    }
    document.update(data_set(tags))
    if is_referable(scan, keep_identity):
        document.SourceInstanceSequence = instance_references(frame.image for frame in scan.frames)
    keep_names_short(document, scan)
    document.file_meta = FileMetaDataset()
    document.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    document.save_as(path, enforce_file_format=True)
