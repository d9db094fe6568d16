"""For scripts: a table's study with an analysis added, ready to save or export. Keywords are named as the flags are."""

from typing import Any

from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.settings import changed_settings
from medclust_gui.workflows.table import risk_command, tree_command
from medclust_gui.workflows.table.kind import TableStudy


def with_risk_factors(study: TableStudy, progress: Progress = SILENT, **settings: Any) -> TableStudy:
    """The findings are in `state.edits.risk`."""
    return risk_command.COMMAND.analyse(study, changed_settings(risk_command.RiskFlags(), settings), progress)


def with_tree(study: TableStudy, progress: Progress = SILENT, **settings: Any) -> TableStudy:
    """The tree is in `state.edits.tree`."""
    return tree_command.COMMAND.analyse(study, changed_settings(tree_command.TreeFlags(), settings), progress)
