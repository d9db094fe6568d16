from medclust_gui.workflows.table.tree_command import COMMAND

__all__ = ["COMMAND"]
