"""Upgrades an older project's document, one version at a time, before its types are checked.

A step imports none of the stored classes: they keep changing, and it must go on giving the same document.
"""

from collections.abc import Callable

from medclust_gui.review.migrations import ct, eeg, table, table_analyses
from medclust_gui.review.migrations.document import OldDocument

FORMAT_VERSION = 2

# For each version, the steps that bring each kind of project up to it from the version before.
_STEPS: dict[int, dict[str, tuple[Callable[[OldDocument], None], ...]]] = {
    2: {
        "ct": (ct.to_version_2,),
        "eeg": (eeg.to_version_2,),
        "table": (table.to_version_2, table_analyses.to_version_2),
    },
}


def upgrade(old: OldDocument) -> None:
    for version in range(old.root["version"] + 1, FORMAT_VERSION + 1):
        for step in _STEPS[version][old.root["kind"]]:
            step(old)
        old.root["version"] = version
