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


def colour_slots(study: CtStudy, label_names: dict[int, str]) -> dict[int, int]:
    """For each label of the reader's own: the label whose colour it had in the examples, or else the next free one."""
    taught = study.run.taught.slots if study.run.taught else {}
    taught = {name.casefold(): slot for name, slot in taught.items() if slot >= FIRST_FREE_LABEL}
    free = (slot for slot in count(FIRST_FREE_LABEL) if slot not in taught.values())
    own = {label: name.casefold() for label, name in label_names.items() if label >= FIRST_FREE_LABEL}
    return {label: taught.get(name) or next(free) for label, name in own.items()}


def label_colours(study: CtStudy) -> dict[int, str]:
    slots = colour_slots(study, label_map_of(study).label_names)
    own = {label: cluster_colour(_FIRST_FREE_COLOUR + slot - FIRST_FREE_LABEL) for label, slot in slots.items()}
    return {int(label): colour for label, colour in LABEL_COLOURS.items()} | own


def part_colours(study: CtStudy) -> list[str]:
    """The first cluster of a name has that name's colour, and each further one a hue of its own.

    Shades of one colour would not do: over the image they look like the densities beneath them.
    """
    label_map, colours = label_map_of(study), label_colours(study)
    labels = label_map.label_of_part[: len(label_map.part_names)].tolist()
    further = (each for each in map(cluster_colour, count(_FIRST_FREE_COLOUR)) if each not in colours.values())
    spare = chain(_SPARE_HUES, further)
    return [
        next(spare) if label in labels[FIRST_FREE_LABEL:part] else colours[label] for part, label in enumerate(labels)
    ]


def suggested_classes(study: CtStudy) -> list[str]:
    """The names beyond the standard tissues that examples suggest, and that the reader has not confirmed."""
    waiting = {each.name.casefold() for each in study.partition.clusters if each.fit is not None}
    names = label_map_of(study).label_names.items()
    return [name for label, name in names if label >= FIRST_FREE_LABEL and name.casefold() in waiting]


def label_title(study: CtStudy, name: str) -> str:
    """For wherever the name stands alone."""
    return f"{name} ?" if name in suggested_classes(study) else name


def label_entries(study: CtStudy) -> list[LabelEntry]:
    """For other programs."""
    names, colours = label_map_of(study).label_names, label_colours(study)
    return [(value, label_title(study, name), rgb(colours[value])) for value, name in names.items() if value]


def label_naming(study: CtStudy, name: str) -> str:
    """Whether the clusters of this name are "confirmed" or "suggested". Empty if it is no cluster's."""
    confirmed = [each.confirmed for each in study.partition.clusters if each.name.casefold() == name.casefold()]
    return "" if not confirmed else "confirmed" if all(confirmed) else "suggested"


def sizes_by_name(study: CtStudy) -> dict[str, float]:
    """Of the exported labels: millilitres, or pixels for a picture."""
    sizes = study.views.get("label sizes", study.state, lambda: label_sizes(study.labels, study.run.prepared))
    return {name: float(sizes[value]) for value, name in label_map_of(study).label_names.items() if value}
