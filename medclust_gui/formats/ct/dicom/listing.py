"""What the list of series says of a stack, whether it is CT or MRI."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from medclust_gui.formats.ct.dicom.identity import identity_of, patient_key, study_key
from medclust_gui.formats.ct.dicom.pixels import middle_slice
from medclust_gui.formats.ct.dicom.stacks import Stack
from medclust_gui.formats.ct.dicom.tags import hint
from medclust_gui.formats.ct.scan import Scan, Series
from medclust_gui.jobs.progress import Progress


def series_of(path: Path, stack: Stack, key: str, problem: str, load: Callable[[Progress], Scan]) -> Series:
    header = stack.frames[0].image.header
    identity, number = identity_of(header), hint(header, "SeriesNumber", np.nan)
    return Series(
        path=path,
        key=key,
        number=None if np.isnan(number) else int(number),
        description=identity.series,
        patient=identity.in_brief,
        patient_key=patient_key(header),
        study_key=study_key(header),
        slices=len(stack.frames),
        thickness=stack.frames[len(stack.frames) // 2].thickness or None,
        date=identity.study_date,
        problem=problem,
        load=load,
        middle_slice=partial(middle_slice, path, stack, upright=not problem),
    )
