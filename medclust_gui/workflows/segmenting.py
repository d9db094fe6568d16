"""A head CT segmented in one call, for scripts."""

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.ct.volume import Volume
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.workflows.ct.kind import KIND
from medclust_gui.workflows.ct.results import counted_findings, label_map_of
from medclust_gui.workflows.ct.source import CtOptions, CtSource, CtStudy
from medclust_gui.workflows.opening import open_study, study_in_memory

if TYPE_CHECKING:
    from medclust_gui.workflows.examples import Like


@dataclass(frozen=True, eq=False, repr=False)
class CtResult:
    """What `segment_ct` found. `study` is the same case, to correct, sign or export."""

    study: CtStudy

    @property
    def labels(self) -> np.ndarray:
        """The label of each acquired voxel, indexed [slice, row, column] like the volume."""
        return self.study.labels

    @property
    def label_names(self) -> dict[int, str]:
        return label_map_of(self.study).label_names

    @property
    def geometry(self) -> Geometry:
        """Where each voxel lies in the patient, in LPS millimetres."""
        return self.study.source.volume.geometry

    @property
    def findings(self) -> list[Listed]:
        """The infarcts that are in `labels`, each with its `side`, `volume_ml`, `range_ml` and `age`."""
        return counted_findings(self.study, blood=False)

    @property
    def blood(self) -> list[Listed]:
        return counted_findings(self.study, blood=True)

    @property
    def headline(self) -> str:
        """The result in words. Read it before taking no findings for none: the scan may not have been assessable."""
        return self.study.kind.headline(self.study).text

    def __repr__(self) -> str:
        return f"<CtResult: {self.headline}>"


def segment_ct(
    scan: str | PathLike[str] | Scan | Volume,
    series: str | int | None = None,
    progress: Progress = SILENT,
    like: "Like | None" = None,
    **settings: Any,
) -> CtResult:
    """Label the tissues, infarcts and blood of a head CT, as `medclust ct` does.

    `scan` is a path, or what `read_scan` returns, or its `volume`. `series` picks one of several under a path.
    `settings` are named as the command's flags, such as `clusters=4`. They override those of the example `like`.
    """
    if isinstance(scan, Scan | Volume):
        study = study_in_memory(KIND, CtSource(Scan(scan) if isinstance(scan, Volume) else scan))
    elif isinstance(scan, str | PathLike):
        options = CtOptions(None if series is None else str(series))
        study = open_study(scan, KIND.name, options, progress.part(0, 0.2))
    else:
        raise UserError(
            f"segment_ct takes a path or a volume from read_scan, not {type(scan).__name__}: "
            "it needs to know the size and place of the voxels."
        )
    if like is not None:
        from medclust_gui.workflows import examples

        study = examples.like(study, like)
    return CtResult(study.with_settings(**settings).analysed(progress.part(0.2, 1)))
