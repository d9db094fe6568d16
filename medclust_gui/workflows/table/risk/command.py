from medclust_gui.workflows.table.risk_command import COMMAND

__all__ = ["COMMAND"]
