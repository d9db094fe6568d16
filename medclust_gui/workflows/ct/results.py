"""A study's findings, label map and colours. Each is remembered until a decision changes it."""

from functools import partial
from itertools import chain, count

from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.reading.edits import BLOOD, INFARCT, Finding
from medclust_gui.ct.reading.extent import Extent, extent_of
from medclust_gui.ct.reading.findings import Listed, list_findings, proposals
from medclust_gui.ct.reading.label_map import LabelMap, label_sizes
from medclust_gui.formats.ct.colour_tables import LabelEntry
from medclust_gui.jobs.cache import StageCache
from medclust_gui.review.colours import cluster_colour, rgb
from medclust_gui.workflows.ct.source import CtStudy

# After Okabe and Ito, so that colour-blind readers can tell them apart.
LABEL_COLOURS = {
    Label.BACKGROUND: "#555555",
    Label.SKULL: "#e8e4d8",
    Label.CSF: "#1f8fff",
    Label.WHITE_MATTER: "#f0e442",
    Label.GREY_MATTER: "#009e73",
    Label.INFARCT: "#ff6a13",
    Label.HYPERDENSE: "#e879d0",
    Label.OTHER: "#8a7a6a",
}
# Outlines lie on dark infarcts and on white clot, so each has a colour that is strong against its own ground.
FINDING_COLOURS = {INFARCT: LABEL_COLOURS[Label.INFARCT], BLOOD: "#ff2d6f"}
OTHER_FINDING_COLOUR = "#3fd8e8"
_SPARE_HUES = ("#00e0ff", "#a050ff", "#9cff3c", "#ffffff")  # far from those above
_FIRST_FREE_COLOUR = 8  # past the cluster colours that resemble those above


def findings_of(study: CtStudy) -> tuple[Listed, ...]:
    if study.state.run is None:
        return ()
    analysis, touched, extent = study.run.prepared, study.state.edits.findings, partial(whole_extent, study)
    return study.views.get("findings", (analysis, touched), lambda: list_findings(proposals(analysis), touched, extent))


def whole_extent(study: CtStudy, finding: Finding) -> Extent:
    """Before other findings have taken their share of it."""
    analysis = study.run.prepared
    known = study.views.get("extents", analysis, StageCache)  # so that they end with their analysis
    shape = (finding.lesion, finding.cut, finding.strokes)
    return known.get(finding.key, shape, lambda: extent_of(finding, study.source.volume, analysis))


def counted_findings(study: CtStudy, blood: bool) -> list[Listed]:
    """The findings that are in the label map."""
    return [
        each
        for each in findings_of(study)
        if each.finding.counts and each.finding.blood == blood and len(each.extent.slices)
    ]


def other_findings(study: CtStudy) -> list[Listed]:
    """Those that the reader called oedema, calcification or artefact."""
    return [
        each
        for each in findings_of(study)
        if each.finding.reported and each.finding.diagnosis and len(each.extent.slices)
    ]


def reported_findings(study: CtStudy) -> list[Listed]:
    """Blood, then infarcts, then the rest."""
    return [*counted_findings(study, blood=True), *counted_findings(study, blood=False), *other_findings(study)]


def label_map_of(study: CtStudy) -> LabelMap:
    partition, paints, findings = study.partition, study.state.edits.paints, findings_of(study)
    names = [cluster.name for cluster in partition.clusters]
    return study.views.get(
        "label map",
        (partition, paints, findings),
        lambda: LabelMap(study.run.prepared, partition.labels, names, paints, findings),
    )


def finding_colour(finding: Finding) -> str:
    return FINDING_COLOURS.get(finding.type, OTHER_FINDING_COLOUR)


def label_colour(label: int) -> str:
    if label < FIRST_FREE_LABEL:
        return LABEL_COLOURS[Label(label)]
    return cluster_colour(_FIRST_FREE_COLOUR + label - FIRST_FREE_LABEL)


def part_colours(label_map: LabelMap) -> list[str]:
    """The first cluster of a name has that name's colour, and each further one a hue of its own.

    Shades of one colour would not do: over the image they look like the densities beneath them.
    """
    labels = label_map.label_of_part[: len(label_map.part_names)].tolist()
    spare = chain(_SPARE_HUES, map(cluster_colour, count(_FIRST_FREE_COLOUR + max(labels) + 1 - FIRST_FREE_LABEL)))
    return [
        next(spare) if label in labels[FIRST_FREE_LABEL:part] else label_colour(label)
        for part, label in enumerate(labels)
    ]


def label_entries(study: CtStudy) -> list[LabelEntry]:
    return [(value, name, rgb(label_colour(value))) for value, name in label_map_of(study).label_names.items() if value]


def sizes_by_name(study: CtStudy) -> dict[str, float]:
    """Of the exported labels: millilitres, or pixels for a picture."""
    sizes = study.views.get("label sizes", study.state, lambda: label_sizes(study.labels, study.run.prepared))
    return {name: float(sizes[value]) for value, name, _ in label_entries(study)}
