"""DICOM: CT series in and out, and segmentations in and out."""
