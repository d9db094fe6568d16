"""Upgrades an older project's document, one version at a time, before its types are checked.

A step imports none of the stored classes: they keep changing, and it must go on giving the same document.
"""

from collections.abc import Callable

from medclust_gui.review.migrations import ct, eeg, shared, table, table_analyses
from medclust_gui.review.migrations.document import OldDocument

FORMAT_VERSION = 3

Step = Callable[[OldDocument], None]

# For each version, the steps that bring a project up to it from the version before.
_SHARED_STEPS: dict[int, Step] = {2: shared.to_version_2, 3: shared.to_version_3}
_STEPS: dict[int, dict[str, tuple[Step, ...]]] = {
    2: {
        "ct": (ct.to_version_2,),
        "eeg": (eeg.to_version_2,),
        "table": (table.to_version_2, table_analyses.to_version_2),
    },
    3: {
        "ct": (),
        "eeg": (eeg.to_version_3,),
        "table": (),
    },
}


def upgrade(old: OldDocument) -> None:
    for version in _later_versions(old):
        for step in (_SHARED_STEPS[version], *_STEPS[version][old.root["kind"]]):
            step(old)
    old.root["version"] = FORMAT_VERSION


def upgrade_shared(old: OldDocument) -> None:
    """Only the headline, the source and the signature, which need no array."""
    for version in _later_versions(old):
        _SHARED_STEPS[version](old)


def _later_versions(old: OldDocument) -> range:
    return range(old.root["version"] + 1, FORMAT_VERSION + 1)
