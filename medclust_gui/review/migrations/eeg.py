"""Upgrades of an older EEG project."""

from medclust_gui.review.migrations.document import OldDocument


def to_version_2(old: OldDocument) -> None:
    """Each new field gets the value that keeps the case as it was signed."""
    old.add("edits", events_by_name=False)
    old.add("prepared.*.montage.traces.*", reference="", chain=0)
    old.add_settings(mains="off")
    old.add("prepared.*.segments", rhythm=None)


def to_version_3(old: OldDocument) -> None:
    """No run lies over the clusters until the case is analysed again."""
    old.add("prepared.*", runs=[])
