"""Upgrades of the parts that every kind of project has."""

from medclust_gui.review.migrations.document import OldDocument

_FIRST_DEMO_LAYOUTS = {
    "ct": "28 × 512 × 512 voxels, axes 0 1 2, reversed none",
    "eeg": "20 channels, 600.000 s recorded in 600.000 s",
    "table": "600 rows of 16 columns",
}


def to_version_2(old: OldDocument) -> None:
    old.add("headline", finding="", blood_ml=None, score="", coverage=None)
    layout = _FIRST_DEMO_LAYOUTS[old.root["kind"]] if old.root["source"]["demo"] else ""
    old.add("source", edition=1, files_sha256="", layout=layout)
    old.add("run", taught=None)
    old.root.update(scheme=None, unaided=False)


def to_version_3(old: OldDocument) -> None:
    old.add("scheme.examples.*", regions=[])
