"""`medclust ct`."""

from medclust_gui.workflows.ct.kind import KIND
from medclust_gui.workflows.kind import Command

COMMAND = Command(KIND)
