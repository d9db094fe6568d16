"""Opens a second scan to be shown beside the one under review: another CT, or an MRI."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from medclust_gui.ct.volume import BRAIN_WINDOW_HU
from medclust_gui.formats.ct.scan import Scan, Series, is_placeholder
from medclust_gui.formats.scans import choose_series, list_series
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress

WHITE_PERCENTILE = 99.8  # of the head, so that a bright infarct keeps its shades


@dataclass(frozen=True, eq=False)
class Prior:
    scan: Scan

    @property
    def is_ct(self) -> bool:
        return not self.scan.mri

    @property
    def title(self) -> str:
        return self.scan.mri or "CT"

    @cached_property
    def window(self) -> tuple[int, int]:
        """From black to white."""
        if self.is_ct:
            return BRAIN_WINDOW_HU
        values = self.scan.volume.voxels[:, ::2, ::2]
        return 0, max(int(np.percentile(values[values >= values.mean()], WHITE_PERCENTILE)), 1)


def list_priors(path: Path | str, progress: Progress = SILENT) -> tuple[Series, ...]:
    """CT as `list_series` ranks it, then diffusion MRI, its ADC map and other MRI."""
    return list_series(path, progress, with_mri=True)


def read_prior(
    path: Path | str, series: str | None = None, progress: Progress = SILENT, beside: Scan | None = None
) -> Prior:
    """Unless `series` says which, `beside`'s patient is preferred, and its own series and study are passed over."""
    listed = list_priors(path, progress.part(0, 0.3))
    if beside is not None and beside.frames and series is None:
        from medclust_gui.formats.ct.dicom.identity import patient_key, study_key

        header = beside.frames[0].image.header
        patient, study = patient_key(header), study_key(header)
        listed = tuple(each for each in listed if not each.problem) or listed
        listed = tuple(each for each in listed if each.patient_key == patient) or listed
        listed = tuple(each for each in listed if each.key != beside.series) or listed
        listed = tuple(each for each in listed if each.study_key != study or each.mri) or listed
    scan = choose_series(path, listed, series).read(progress.part(0.3, 1))
    if not scan.volume.calibrated:
        raise FileError(path, "it is a picture, with no size or position, so it cannot be laid beside a scan.")
    return Prior(scan)


def same_patient(one: Scan, other: Scan) -> bool | None:
    """None where the two do not say enough. Any detail that both give and that differs makes it False."""
    first, second = one.volume.identity, other.volume.identity
    names = [(first.patient_id, second.patient_id), (first.name, second.name)]
    named = [a.casefold() == b.casefold() for a, b in names if not (is_placeholder(a) or is_placeholder(b))]
    details = [(first.birth_date, second.birth_date), (first.sex.strip("OU"), second.sex.strip("OU"))]
    if not all(named) or any(a and b and a != b for a, b in details):
        return False
    return True if named else None
