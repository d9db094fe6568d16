"""Upgrades of an older head CT project."""

from medclust_gui.review.migrations.document import OldDocument


def to_version_2(old: OldDocument) -> None:
    """Each new field gets the value that keeps the case as it was signed."""
    for place in ("prepared.*.infarcts.*", "prepared.*.blood.*", "edits.findings.*.lesion"):
        old.add(place, age="", confidence="")
    for finding in old.at("edits.findings.*"):
        finding.update(compartment="", place="", diagnosis="")
    old.add("edits", impression="", onset="", key_slices=[], prior=None)
    for analysis in old.at("prepared.*"):
        analysis["finder"] = "symmetry rules (0.1.0)" if analysis["midline"] else ""
    old.add("edits", anatomy=None)
    old.add_settings(weights="")
