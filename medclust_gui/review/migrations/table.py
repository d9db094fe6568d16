"""Upgrades of an older table project's reading options, choices and clustered rows."""

from medclust_gui.review.migrations.document import OldDocument


def to_version_2(old: OldDocument) -> None:
    """Each new field gets the value that keeps the case as it was signed."""
    choices = {"per_patient": "each", "take": [], "time": []}
    old.add_settings(**choices)
    for edits in old.at("edits"):
        for basis in edits["basis"].values():
            basis.update(choices)
    old.add("prepared.*.cohort", visits=None)
    old.add("prepared.*.cohort.factors.*", order=[])
