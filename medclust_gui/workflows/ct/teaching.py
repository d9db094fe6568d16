"""Head CT is taught by density above the scan's own brain tissue, and a class within a tissue by its place too."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from medclust_gui.ct.analysis import HeadAnalysis
from medclust_gui.ct.labels import LABEL_NAMES
from medclust_gui.ct.reading.label_map import LabelMap
from medclust_gui.ct.tissue.dividing import divide_items, goes_by_place, voxels_of
from medclust_gui.ct.tissue.patches import BrainCells
from medclust_gui.jobs.cache import StageCache
from medclust_gui.review.partition import Cluster
from medclust_gui.review.run import Run
from medclust_gui.review.state import Group
from medclust_gui.review.teacher import Named, Teacher
from medclust_gui.review.teaching.matching import Part, Suggestion
from medclust_gui.review.teaching.prototypes import Described
from medclust_gui.review.teaching.scheme import Region, Scheme
from medclust_gui.workflows.ct.regions import find_region, learn_region, pooled_region
from medclust_gui.workflows.ct.results import colour_slots
from medclust_gui.workflows.ct.source import CtStudy

# The unit of distance. A density this near to a taught one always resembles it, since scanners differ by as much.
TOLERANCE_HU = 4.0
TOLERANCE_GREY = 12.0
WHOLE_TISSUE = 0.75  # of a tissue, for a name to be only another word for it
_STANDARD = {name.casefold() for name in LABEL_NAMES.values()}


class CtTeacher(Teacher):
    own_settings = ("force_findings", "weights")

    def describe(self, prepared: HeadAnalysis) -> Described:
        """Each way of measuring has its own name, so that a picture never learns from HU."""
        if not prepared.calibrated:
            feature, level, tolerance = "grey level", 0.0, TOLERANCE_GREY
        elif prepared.whole_image or prepared.tissue_level is None:
            feature, level, tolerance = "HU", 0.0, TOLERANCE_HU
        else:
            feature, level, tolerance = "HU above brain tissue", prepared.tissue_level, TOLERANCE_HU
        return Described((feature,), prepared.space - level, prepared.sizes, np.array([tolerance**2]))

    def named(self, study: CtStudy) -> Named:
        """By density alone, a region is the tissue that it lies in."""
        named, clusters = super().named(study), study.partition.clusters
        if not _has_places(study.run.prepared):
            return named
        hosts = _hosts(clusters)
        lost = {host for at, host in enumerate(hosts) if host != at}
        carved = [named.carved[host] and host not in lost for host in hosts]
        return replace(named, names=[named.names[host] for host in hosts], carved=carved)

    def learn_regions(self, study: CtStudy) -> tuple[Region, ...]:
        """Of the reader's own names. What is only painted counts on the slices where it is."""
        analysis, clusters, paints = study.run.prepared, study.partition.clusters, study.state.edits.paints
        parts = [each for at, (each, host) in enumerate(zip(clusters, _hosts(clusters), strict=True)) if host != at]
        everywhere = {each.name.casefold() for each in parts if each.confirmed}
        tissues = _STANDARD | {each.name.casefold() for each in clusters if each.confirmed} - everywhere
        wanted = everywhere | {paint.name.casefold() for paint in paints} - tissues
        if not (wanted and _has_places(analysis)):
            return ()
        names = [each.name if each.confirmed else each.suggested for each in clusters]
        label_map = LabelMap(analysis, study.partition.labels, names, paints, ())
        by_brush = [label for label, name in label_map.label_names.items() if name.casefold() in wanted - everywhere]
        voxels = label_map.labels()
        cells = BrainCells(analysis, np.isin(voxels, by_brush, kind="sort"))
        labels, regions = cells.sampled(voxels), []
        for label, name in label_map.label_names.items():
            if name.casefold() in wanted:
                read = (labels == label).any(axis=(1, 2)) | (name.casefold() in everywhere)
                regions.append(learn_region(name, cells, labels == label, read))
        return tuple(filter(None, regions))

    def slots(self, study: CtStudy) -> dict[str, int]:
        """A standard name has its colour anyway. Any other has that of a label, which its slot is."""
        names = [each.name for each in study.partition.clusters]
        label_map = LabelMap(study.run.prepared, study.partition.labels, names, study.state.edits.paints, ())
        return {
            label_map.label_names[label]: slot for label, slot in colour_slots(study, label_map.label_names).items()
        }

    def lay_over(self, run: Run, scheme: Scheme | None, groups: Sequence[Group], cache: StageCache) -> Run:
        """The items are divided along the regions: those suggested, and those that the reader has taken up."""
        regions = tuple(region for example in scheme.examples for region in example.regions) if scheme else ()
        kept = tuple(each for each in groups if each.prepared is not run.prepared)
        kept = tuple(each for each in kept if goes_by_place(each.prepared, each.members))
        if not (regions or kept):
            return super().lay_over(run, scheme, groups, cache)
        divide = partial(_divided, run.prepared, regions, kept)
        analysis, parents, parts = cache.get("regions", (run.prepared, regions, kept), divide)
        ranks = {name: getattr(run.clustering, name)[parents] for name in ("labels", "second", "boundary")}
        run = replace(run, prepared=analysis, clustering=replace(run.clustering, **ranks))
        run = super().lay_over(run, scheme, groups, cache)
        return replace(run, taught=run.taught and replace(run.taught, parts=(*run.taught.parts, *parts)))


def _has_places(analysis: HeadAnalysis) -> bool:
    """A picture has no millimetres, and whole-image mode no midline."""
    return analysis.midline is not None


def _hosts(clusters: Sequence[Cluster]) -> list[int]:
    """For each cluster: itself or, if its name is the reader's own for a part of a tissue, the rest of that tissue."""

    def claim(at: int) -> tuple[bool, bool, float]:
        each = clusters[at]
        tissue = [other for other in clusters if other.suggested == each.suggested]
        share = sum(other.size for other in tissue if other.name == each.name) / sum(other.size for other in tissue)
        return share >= WHOLE_TISSUE, each.name.casefold() in _STANDARD, share

    hosts = []
    for at, each in enumerate(clusters):
        host = max((other for other in range(len(clusters)) if clusters[other].suggested == each.suggested), key=claim)
        hosts.append(at if each.name.casefold() in _STANDARD or clusters[host].name == each.name else host)
    return hosts


def _divided(
    analysis: HeadAnalysis, regions: Sequence[Region], kept: Sequence[Group]
) -> tuple[HeadAnalysis, np.ndarray, tuple[Part, ...]]:
    """The analysis, the undivided item that each of its items came from, and the items of each region found."""
    areas: list[tuple[np.ndarray, Suggestion | None]] = [
        (voxels_of(each.prepared, each.members), None) for each in kept
    ]
    if regions and _has_places(analysis):
        cells = BrainCells(analysis)
        for name in dict.fromkeys(each.name for each in regions):
            if found := find_region(cells, pooled_region([each for each in regions if each.name == name])):
                areas.append((found[0], Suggestion(name, found[1])))
    origins, parts = np.arange(len(analysis.sizes)), list[Part]()
    for voxels, suggestion in areas:
        analysis, parents, members = divide_items(analysis, voxels)
        origins, parts = origins[parents], [replace(part, members=part.members[parents]) for part in parts]
        if suggestion is not None:
            parts.append(Part(suggestion, members))
    return analysis, origins, tuple(parts)


TEACHER = CtTeacher()
