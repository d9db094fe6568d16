"""The centre view of each kind of data, imported when the first such case opens."""

from medclust_gui.ui.workspace import Workspace


def workspace_type(kind: str) -> type[Workspace]:
    match kind:
        case "ct":
            from medclust_gui.ui.ct.workspace import WORKSPACE as CT

            return CT
        case "eeg":
            from medclust_gui.ui.eeg.workspace import WORKSPACE as EEG

            return EEG
        case "table":
            from medclust_gui.ui.table.workspace import WORKSPACE as TABLE

            return TABLE
    raise ValueError(f"unknown kind of data {kind!r}")
