"""Lays another scan of the patient over this one: a prior or follow-up CT, a review of one, or an MRI."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from medclust_gui.ct.comparison.poses import nudged
from medclust_gui.ct.comparison.prior import Patient, Prior, PriorFinding
from medclust_gui.ct.reading.extent import OUTLINED
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.formats.ct.prior import Prior as PriorScan
from medclust_gui.formats.ct.prior import read_prior, same_patient
from medclust_gui.formats.scans import scan_digest
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.review.project import glance_at, load_project
from medclust_gui.review.state import State
from medclust_gui.workflows.ct.results import counted_findings
from medclust_gui.workflows.ct.source import CtSource, CtStudy
from medclust_gui.workflows.kinds import is_project
from medclust_gui.workflows.study import Study

if TYPE_CHECKING:
    from medclust_gui.ct.comparison.overlay import OtherImages

SAMPLED_VOXELS = 2000  # of each of the other scan's findings
UNSIDED = "One of the two scans does not say which side is left, so they may be mirror images."


@dataclass(frozen=True, eq=False)
class OtherScan:
    path: Path  # of the images, also where a project led to them
    read: PriorScan
    review: State | None = None


def warm_up() -> None:
    """Load SimpleITK while the reader is still choosing a file."""
    import medclust_gui.ct.comparison.registration  # noqa: F401


def read_other(study: CtStudy, path: Path, series: str | None = None, progress: Progress = SILENT) -> OtherScan:
    if not study.source.volume.calibrated:
        raise UserError("A picture has no size or position, so no scan can be laid over it.")
    if not path.exists():
        raise FileError(path, "no such file or folder.")
    if not is_project(path):
        return OtherScan(path.resolve(), read_prior(path, series, progress, beside=study.source.scan))
    if study.state.unaided:
        raise FileError(path, "is a review, and those stay hidden while you read unaided. Choose its scan.")
    glance = glance_at(path)
    if glance.kind != study.kind.name:
        raise FileError(path, "is not a review of a head CT.")
    project = load_project(path, lambda _: study.kind)
    for place in filter(Path.exists, glance.places):
        read = read_prior(place, project.origin.options.series, progress)
        if scan_digest(read.scan) == project.origin.sha256:
            return OtherScan(place.resolve(), read, None if project.state.stale else project.state)
    raise FileError(path, "its scan has moved or changed. Compare with the scan itself.")


def patient_of(study: CtStudy, other: OtherScan) -> Patient:
    same = same_patient(study.source.scan, other.read.scan)
    return Patient.UNCHECKED if same is None else Patient.SAME if same else Patient.OTHER


def registered(study: CtStudy, other: OtherScan, progress: Progress = SILENT) -> Prior:
    """Without its findings, which `with_findings` adds. The caller has asked for consent if it is another patient's."""
    from medclust_gui.ct.comparison.registration import register  # SimpleITK is slow to import

    volume, scan = study.source.volume, other.read.scan
    fit = register(volume, study.run.prepared.brain_mask(), scan.volume, other.read.is_ct, progress)
    prior = Prior(
        path=str(other.path),
        series=scan.series,
        sha256=scan_digest(scan),
        title=other.read.title,
        is_ct=other.read.is_ct,
        patient=patient_of(study, other),
        days_earlier=_days_between(scan.volume.identity.study_date, volume.identity.study_date),
        fitted=fit.pose,
        pose=fit.pose,
        doubt=fit.doubt if volume.sided and scan.volume.sided else UNSIDED,
    )
    study.cache.get("other scan", prior.sha256, lambda: other.read)
    return prior


def with_findings(study: CtStudy, other: OtherScan, prior: Prior, progress: Progress = SILENT) -> Prior:
    """Those of its review, or else those that this study's settings find in it."""
    if not prior.is_ct or study.state.unaided:
        return prior
    state = other.review or State(study.run.settings, study.kind.edits_type())
    try:
        theirs: CtStudy = Study(study.kind, CtSource(other.read.scan), study.origin, state).analysed(progress)
    except UserError:  # it shows no brain that could be searched
        return prior
    found = [*counted_findings(theirs, blood=True), *counted_findings(theirs, blood=False)]
    if not found and not theirs.run.prepared.assessable:
        return prior
    return replace(prior, findings=tuple(map(_kept, found)), reviewed=state.signature is not None)


def compare_with(
    study: CtStudy,
    path: Path | str,
    series: str | None = None,
    other_patient: bool = False,
    progress: Progress = SILENT,
) -> CtStudy:
    other = read_other(study, Path(path), series, progress.part(0, 0.2))
    if patient_of(study, other) == Patient.OTHER and not other_patient:
        raise FileError(path, "is a scan of another patient. To compare the two all the same, add --other-patient.")
    prior = registered(study, other, progress.part(0.2, 0.7))
    return study.edited(prior=with_findings(study, other, prior, progress.part(0.7, 1)))


def moved(study: CtStudy, prior: Prior, shift_mm: np.ndarray, turn: np.ndarray) -> Prior:
    """By hand, along the view's axes and about the middle of the scan: see `nudged`."""
    volume = study.source.volume
    slices, rows, columns = volume.voxels.shape
    centre = volume.geometry.position(slices // 2, rows / 2, columns / 2)
    return replace(prior, pose=nudged(prior.pose, volume.geometry, centre, shift_mm, turn))


def scan_of(study: CtStudy, prior: Prior, progress: Progress = SILENT) -> PriorScan:
    """Read again if need be, as when a project is reopened."""

    def read() -> PriorScan:
        path = Path(prior.path)
        if not path.exists():
            raise FileError(path, "the scan that this case was compared with is no longer there.")
        found = read_prior(path, prior.series or None, progress)
        if scan_digest(found.scan) != prior.sha256:
            raise FileError(path, "is no longer the scan that this case was compared with.")
        return found

    return study.cache.get("other scan", prior.sha256, read)


def images_of(study: CtStudy, prior: Prior, progress: Progress = SILENT) -> "OtherImages":
    from medclust_gui.ct.comparison.overlay import OtherImages

    other = scan_of(study, prior, progress).scan.volume
    return study.cache.get(
        "other images",
        (prior.sha256, prior.findings),
        lambda: OtherImages(study.source.volume, other, prior.is_ct, prior.findings or ()),
    )


def _kept(listed: Listed) -> PriorFinding:
    extent = listed.extent
    mask, geometry = extent.levels >= OUTLINED, extent.volume.geometry
    places = np.flatnonzero(mask)
    sample = np.random.default_rng(0).choice(places, min(len(places), SAMPLED_VOXELS), replace=False)
    index, rows, columns = (np.column_stack(np.unravel_index(sample, mask.shape)) + extent.corner).T
    points = geometry.origins[index] + np.outer(rows, geometry.row_step) + np.outer(columns, geometry.column_step)
    return PriorFinding(listed.finding.blood, listed.side, listed.volume_ml, extent.corner, mask, points)


def _days_between(first: str, second: str) -> int | None:
    try:
        return (date.fromisoformat(second) - date.fromisoformat(first)).days
    except ValueError:  # anonymisers empty or garble dates
        return None
