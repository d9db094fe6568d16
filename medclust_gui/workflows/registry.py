"""The code behind each kind and command. Each import is spelled out, so that tools can follow it, and is lazy."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from medclust_gui.review.opinions import Opinions
    from medclust_gui.workflows.item_map import ItemMap
    from medclust_gui.workflows.kind import Command, Kind
    from medclust_gui.workflows.study import Study


def kind_named(name: str) -> "Kind":
    match name:
        case "ct":
            from medclust_gui.workflows.ct.kind import KIND as CT

            return CT
        case "eeg":
            from medclust_gui.workflows.eeg.kind import KIND as EEG

            return EEG
        case "table":
            from medclust_gui.workflows.table.kind import KIND as TABLE

            return TABLE
    raise ValueError(f"unknown kind of data {name!r}")


def command_named(name: str) -> "Command":
    match name:
        case "ct":
            from medclust_gui.workflows.ct.command import COMMAND as CT

            return CT
        case "eeg":
            from medclust_gui.workflows.eeg.command import COMMAND as EEG

            return EEG
        case "table":
            from medclust_gui.workflows.table.command import COMMAND as TABLE

            return TABLE
        case "risk":
            from medclust_gui.workflows.table.risk_command import COMMAND as RISK

            return RISK
        case "tree":
            from medclust_gui.workflows.table.tree_command import COMMAND as TREE

            return TREE
    raise ValueError(f"unknown command {name!r}")


def item_map_of(study: "Study") -> "ItemMap":
    match study.kind.name:
        case "ct":
            from medclust_gui.workflows.ct.item_map import MAP as CT

            return CT(study)
        case "eeg":
            from medclust_gui.workflows.eeg.item_map import MAP as EEG

            return EEG(study)
        case "table":
            from medclust_gui.workflows.table.item_map import MAP as TABLE

            return TABLE(study)
    raise ValueError(f"unknown kind of data {study.kind.name!r}")


def opinions_of(kind: str, reviews: Sequence[Any]) -> "Opinions":
    """Several readers' studies of one case, side by side. Some may be paths: of masks, or of exported results."""
    match kind:
        case "ct":
            from medclust_gui.workflows.ct import opinions as ct

            return ct.opinions_of(reviews)
        case "eeg":
            from medclust_gui.workflows.eeg import opinions as eeg

            return eeg.opinions_of(reviews)
        case "table":
            from medclust_gui.workflows.table import opinions as table

            return table.opinions_of(reviews)
    raise ValueError(f"unknown kind of data {kind!r}")
